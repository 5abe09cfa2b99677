"""Compute Engine, GKE, the metadata server and the token services, for one project with one cluster."""

import json
import re
import secrets
import time
import uuid
from dataclasses import dataclass, field, replace

import jwt

from tools.harness import objects

from .discovery import documents
from .fake_server import FakeServer, Registrar, Reply

PROJECT, REGION, CLUSTER = "builds", "us-central1", "main"
ZONES = [f"{REGION}-a", f"{REGION}-b"]
BASE = f"https://www.googleapis.com/compute/v1/projects/{PROJECT}"
GPU, GPU_LABEL = "nvidia.com/gpu", "cloud.google.com/gke-accelerator"
SPOT = "cloud.google.com/gke-spot"
EFFECTS = {"NO_SCHEDULE": "NoSchedule", "PREFER_NO_SCHEDULE": "PreferNoSchedule", "NO_EXECUTE": "NoExecute"}
# Cores, MiB and L4 GPUs.
MACHINES = {"e2-standard-2": (2, 8192, 0), "e2-standard-4": (4, 16384, 0), "e2-standard-8": (8, 32768, 0),
            "g2-standard-4": (4, 16384, 1), "g2-standard-24": (24, 98304, 2)}
METADATA = {"project/project-id": PROJECT, "instance/zone": f"projects/123/zones/{ZONES[0]}",
            "instance/attributes/cluster-name": CLUSTER, "instance/attributes/cluster-location": REGION}
PAGE = 2
# As a launch error: the instance waits for room, with neither an error nor a URL.
QUEUED = "QUEUED"


def error(status, reason, message="as the test asked"):
    return Reply(status, json.dumps({"error": {"code": status, "message": message, "errors": [{"reason": reason}]}}))


@dataclass
class Mig:
    name: str
    zone: str = ZONES[0]
    machine: str = "e2-standard-4"
    labels: dict = field(default_factory=dict)
    taints: list = field(default_factory=list)
    launch_error: str = ""  # the code with which new instances fail
    instances: dict = field(default_factory=dict)  # name -> its launch error, or ""

    @property
    def url(self):
        return f"{BASE}/zones/{self.zone}/instanceGroups/{self.name}"

    def node(self, name):
        cores, mib, gpus = MACHINES[self.machine]
        node = objects.node(name, str(cores), f"{mib}Mi", self.labels, taints=self.taints,
                            providerID=f"gce://{PROJECT}/{self.zone}/{name}")
        if gpus:
            node["status"]["capacity"][GPU] = node["status"]["allocatable"][GPU] = str(gpus)
        return node


class FakeGoogle(FakeServer):
    """Calls are named as in the discovery documents, by resource and method: "instanceGroupManagers.list"."""

    def __init__(self):
        self.registrar = Registrar()
        self.migs, self.pools, self.limits = {}, {}, []
        self.tokens = {}  # the valid ones -> whose they are
        self.callers = set()
        self.public_key = None  # of the service account
        self.operation_errors = []  # with which the next writes fail
        self.next_pool_error = ""  # the launch error of the next pool to be made
        self.pool_seconds = 0.5  # to make one
        self._operations = {}
        self._ready_at = {}  # of pools and operations
        super().__init__()

    def add_mig(self, name, **settings):
        with self.lock:
            return self.migs.setdefault(name, Mig(name, **settings))

    def add_pool(self, name, config, locations=ZONES[:1], **fields):
        """Returns its instance groups."""
        labels = {**config.get("labels", {}), "cloud.google.com/gke-nodepool": name}
        if config.get("spot"):  # GKE adds the label, and no taint
            labels[SPOT] = "true"
        taints = [{**taint, "effect": EFFECTS[taint["effect"]]} for taint in config.get("taints", [])]
        for accelerator in config.get("accelerators", []):
            assert int(accelerator["acceleratorCount"]) == MACHINES[config["machineType"]][2]
            labels[GPU_LABEL] = accelerator["acceleratorType"]
            taints.append({"key": GPU, "value": "present", "effect": "NoSchedule"})
        with self.lock:
            migs = [self.add_mig(f"gke-{name}-{zone[-1]}-grp", zone=zone, machine=config["machineType"], labels=labels,
                                 taints=taints) for zone in locations]
            urls = [mig.url.replace("instanceGroups", "instanceGroupManagers") for mig in migs]
            self.pools[name] = {"name": name, "config": config, "locations": locations, "status": "RUNNING",
                                "instanceGroupUrls": urls, **fields}
        return migs

    def begin_blue_green(self, name, phase):
        """The pool's one instance group turns blue. Returns the green one, which the pool lists too."""
        with self.lock:
            pool = self.pools[name]
            [blue_url] = pool["instanceGroupUrls"]
            blue = self.migs[blue_url.rpartition("/")[2]]
            green = self.migs[f"{blue.name}-green"] = replace(blue, name=f"{blue.name}-green", instances={})
            pool.update(status="RECONCILING", instanceGroupUrls=[blue_url, f"{blue_url}-green"], updateInfo={
                "blueGreenInfo": {"phase": phase, "blueInstanceGroupUrls": [blue_url],
                                  "greenInstanceGroupUrls": [f"{blue_url}-green"]}})
        return green

    def route(self, request):
        if request.path.startswith("/computeMetadata/v1/"):
            return "metadata", lambda: self._metadata(request)
        if request.path in ("/token", "/exchange"):
            return "token", lambda: self._trade(request)
        for document in documents():
            if found := document.find(request.method, request.path):
                return ".".join(found[0]["id"].split(".")[-2:]), lambda: self._call(document, *found, request)
        raise AssertionError("Google has no such call")

    def _call(self, document, method, arguments, request):
        document.check_request(method, request)
        caller = self.tokens.get(request.headers["Authorization"].removeprefix("Bearer "))
        if not caller:
            return error(401, "authError")
        self.callers.add(caller)
        assert arguments[0] == PROJECT
        result = getattr(self, "_" + "_".join(method["id"].split(".")[-2:]))(request, *arguments[1:])
        if isinstance(result, Reply):
            return result
        document.check(result, method["response"], "reply")
        return Reply(200, json.dumps(result))

    # Credentials

    def _issue(self, owner):
        token = f"SECRET{secrets.token_hex(8)}"
        self.tokens[token] = owner
        return token

    def _oauth_reply(self, owner):
        return Reply(200, json.dumps({"access_token": self._issue(owner), "expires_in": 3599, "token_type": "Bearer"}))

    def _metadata(self, request):
        assert request.headers["Metadata-Flavor"] == "Google"
        key = request.path.removeprefix("/computeMetadata/v1/")
        is_token = key == "instance/service-accounts/default/token"
        return self._oauth_reply("instance") if is_token else Reply(200, METADATA[key])

    def _trade(self, request):
        if request.path == "/exchange":  # a cloud config's token-url
            assert self.tokens[request.headers["Authorization"].removeprefix("Bearer ")] == "instance"
            token = self._issue(json.loads(request.body)["as"])
            return Reply(200, json.dumps({"accessToken": token, "expireTime": "2999-01-01T00:00:00Z"}))
        assert request.form["grant_type"] == "urn:ietf:params:oauth:grant-type:jwt-bearer"
        try:
            claims = jwt.decode(request.form["assertion"], self.public_key, ["RS256"], audience=f"{self.url}/token")
        except jwt.InvalidSignatureError:
            return Reply(400, json.dumps({"error": "invalid_grant", "error_description": "Invalid JWT Signature."}))
        assert claims["exp"] - claims["iat"] <= 3600 and claims["scope"].startswith("https://www.googleapis.com/auth/")
        return self._oauth_reply(claims["iss"])

    # Compute Engine

    def _regions_get(self, _, region):
        assert region == REGION
        return {"zones": [f"{BASE}/zones/{zone}" for zone in ZONES]}

    def _machineTypes_get(self, _, _zone, name):
        if name not in MACHINES:
            return error(404, "notFound", f"The resource '{name}' was not found")
        cores, mib, gpus = MACHINES[name]
        cards = [{"guestAcceleratorType": "nvidia-l4", "guestAcceleratorCount": gpus}] if gpus else []
        return {"name": name, "guestCpus": cores, "memoryMb": mib, "accelerators": cards}

    def _machineTypes_list(self, request, zone):
        return _page(request, "items", [self._machineTypes_get(request, zone, name) for name in MACHINES])

    def _acceleratorTypes_list(self, request, _zone):
        return _page(request, "items", [{"name": "nvidia-l4"}])

    def _instanceTemplates_get(self, _, name):
        mig = self.migs[name]
        labels = ",".join(f"{key}={value}" for key, value in mig.labels.items())
        taints = ",".join("{key}={value}:{effect}".format(**taint) for taint in mig.taints)
        kube_env = ("AUTOSCALER_ENV_VARS: kube_reserved=cpu=80m,memory=1Gi,ephemeral-storage=41Gi;"
                    f"node_labels={labels};node_taints={taints}\nKUBE_PROXY_TOKEN: SECRETproxy\n")
        return {"properties": {"machineType": mig.machine,
                               "metadata": {"items": [{"key": "kube-env", "value": kube_env}]},
                               "disks": [{"boot": True, "initializeParams": {"diskSizeGb": "100"}}]}}

    def _instanceGroupManagers_get(self, _, zone, name):
        if name not in self.migs:
            return error(404, "notFound")
        mig = self.migs[name]
        assert mig.zone == zone
        return {"name": name, "targetSize": len(mig.instances), "baseInstanceName": name,
                "status": {"isStable": not any(mig.instances.values())},
                "instanceTemplate": f"{BASE}/global/instanceTemplates/{name}"}

    def _instanceGroupManagers_list(self, request, zone):
        names = [mig.name for mig in self.migs.values() if mig.zone == zone]
        return _page(request, "items", [self._instanceGroupManagers_get(request, zone, name) for name in names])

    def _instanceGroupManagers_listManagedInstances(self, request, zone, name):
        def describe(instance, code):
            if code == QUEUED:
                return {"name": instance, "currentAction": "CREATING"}
            named = {"name": instance, "instance": f"{BASE}/zones/{zone}/instances/{instance}"}
            if not code:
                return {**named, "currentAction": "NONE", "instanceStatus": "RUNNING"}
            attempt = {"errors": {"errors": [{"code": code, "message": "try another zone"}]}}
            return {**named, "currentAction": "CREATING", "lastAttempt": attempt}

        if name not in self.migs:
            return error(404, "notFound")
        return _page(request, "managedInstances", [describe(*each) for each in self.migs[name].instances.items()])

    def _instanceGroupManagers_createInstances(self, request, _zone, name):
        def create():
            for instance in json.loads(request.body)["instances"]:
                assert re.fullmatch(rf"{name}-[a-z0-9]{{4}}", instance["name"])
                self.migs[name].instances[instance["name"]] = self.migs[name].launch_error
        return self._operate(request, create)

    def _instanceGroupManagers_deleteInstances(self, request, zone, name):
        def delete():
            for url in json.loads(request.body)["instances"]:
                del self.migs[name].instances[url.removeprefix(f"{BASE}/zones/{zone}/instances/")]
        return self._operate(request, delete)

    def _instanceGroupManagers_resize(self, request, _zone, name):
        def shrink():
            instances = self.migs[name].instances
            while len(instances) > int(request.query["size"]):  # Google chooses, and here takes the oldest
                assert instances.pop(next(iter(instances))), "a resize ended a running instance"
        return self._operate(request, shrink)

    def _operate(self, request, change):
        name = f"operation-{uuid.UUID(request.query['requestId'])}"
        if name not in self._operations:
            self._operations[name] = {}
            if self.operation_errors:
                failure = {"code": self.operation_errors.pop(0), "message": "no"}
                self._operations[name] = {"error": {"errors": [failure]}}
            else:
                change()
            self.registrar.sync([mig.node(instance) for mig in self.migs.values()
                                 for instance, failure in mig.instances.items() if not failure])
        return {"name": name, "status": "RUNNING"}

    def _zoneOperations_wait(self, _, _place, name):
        done = time.monotonic() >= self._ready_at.get(name, 0)
        return {"name": name, **({"status": "DONE", **self._operations[name]} if done else {"status": "RUNNING"})}

    # GKE

    _operations_get = _zoneOperations_wait

    def _clusters_get(self, _, location, name):
        assert (location, name) == (REGION, CLUSTER)
        for pool in self.pools.values():
            if pool["status"] == "PROVISIONING" and time.monotonic() >= self._ready_at.get(pool["name"], 0):
                pool["status"] = "RUNNING"
        return {"name": name, "locations": ZONES, "nodePools": list(self.pools.values()),
                "autoscaling": {"resourceLimits": self.limits}}

    def _nodePools_create(self, request, _location, _cluster):
        pool = json.loads(request.body)["nodePool"]
        assert re.fullmatch(r"[a-z][-a-z0-9]{0,38}[a-z0-9]", pool["name"]) and pool["initialNodeCount"] == 0
        assert not any(re.search(r"(kubernetes\.io|google\.com)/", key) for key in pool["config"]["labels"])
        if pool["name"] in self.pools:
            return Reply(409, json.dumps({"error": {"code": 409, "message": "exists", "status": "ALREADY_EXISTS"}}))
        if self.operation_errors:
            return self._start({"error": {"code": 8, "message": self.operation_errors.pop(0)}})
        [mig] = self.add_pool(**pool, status="PROVISIONING")
        mig.launch_error, self.next_pool_error = self.next_pool_error, ""
        self._ready_at[pool["name"]] = time.monotonic() + self.pool_seconds
        return self._start({}, self._ready_at[pool["name"]])

    def _nodePools_delete(self, _, _location, _cluster, name):
        for url in self.pools.pop(name)["instanceGroupUrls"]:
            assert not self.migs.pop(url.rpartition("/")[2]).instances, "the pool had nodes"
        return self._start({})

    def _start(self, result, done_at=0):
        name = f"operation-{len(self._operations)}"
        self._operations[name], self._ready_at[name] = result, done_at
        return {"name": name, "status": "RUNNING"}


def _page(request, key, items):
    """Google leaves out an empty list, and its tokens need escaping."""
    start = int(request.query.get("pageToken", "+/=0").removeprefix("+/="))
    page = {key: items[start:start + PAGE]} if items else {}
    return {**page, "nextPageToken": f"+/={start + PAGE}"} if start + PAGE < len(items) else page
