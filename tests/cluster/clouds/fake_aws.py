"""In front of moto, adds what it lacks: paging, slow and failed launches, expiry, IMDSv2 and Pod Identity."""

import json
import re
import secrets
from datetime import datetime, timezone
from xml.etree import ElementTree

from tools.harness import objects

from .fake_server import FakeServer, Registrar, Reply
from .moto import REGION

ROLES = "/latest/meta-data/iam/security-credentials/"
IDENTITY = "/latest/dynamic/instance-identity/document"
TOKEN = "SECRETtoken"  # of the pod's service account
SIZES = {"m5.xlarge": ("4", "14Gi"), "m5.4xlarge": ("16", "60Gi")}


def error(status, code, message="as the test asked"):
    fields = f"<Code>{code}</Code><Message>{message}</Message>"
    return Reply(status, f"<ErrorResponse><Error>{fields}</Error></ErrorResponse>")


class FakeAws(FakeServer):
    """Calls are named by their Action, or "imds", "container" or "eks"."""

    def __init__(self, start_moto):
        self._start_moto = start_moto
        self.registrar = Registrar()
        self.tag = f"test-{secrets.token_hex(4)}"  # on this test's groups, since all tests share one moto
        self.groups = []
        self.sold_out = {}  # group -> the capacity that it wants and cannot launch
        self.in_flight = set()  # those of them for which AWS is trying another zone
        self.keys_seen, self.expired = set(), set()
        self._failed_at = {}
        super().__init__()

    @property
    def moto(self):
        return self._start_moto()

    def add_group(self, name, machine="m5.xlarge", tags=None, zones="a", source="LaunchTemplate", overrides=()):
        """Returns its full name."""
        name, moto = f"{name}-{self.tag}", self.moto
        launch = {"ImageId": moto.image, "InstanceType": machine,
                  "BlockDeviceMappings": [{"DeviceName": "/dev/xvda", "Ebs": {"VolumeSize": 100}}]}
        template = {"LaunchTemplateName": name, "Version": "$Latest"}
        sources = {"LaunchConfigurationName": name, "LaunchTemplate": template, "MixedInstancesPolicy": {
            "LaunchTemplate": {"LaunchTemplateSpecification": template, "Overrides": list(overrides)}}}
        with self.lock:
            moto.autoscaling.create_launch_configuration(LaunchConfigurationName=name, **launch)
            moto.ec2.create_launch_template(LaunchTemplateName=name, LaunchTemplateData=launch)
            moto.autoscaling.create_auto_scaling_group(
                AutoScalingGroupName=name, MinSize=0, MaxSize=5, DesiredCapacity=0, **{source: sources[source]},
                AvailabilityZones=[REGION + zone for zone in zones],
                Tags=[{"Key": key, "Value": value} for key, value in {self.tag: "owned", **(tags or {})}.items()])
            self.groups.append(name)
        return name

    def describe(self, *names):
        with self.lock:
            return self.moto.autoscaling.describe_auto_scaling_groups(AutoScalingGroupNames=names)["AutoScalingGroups"]

    def desired(self, name):
        return self.describe(name)[0]["DesiredCapacity"]

    def finish_launch(self, name):
        """The launch in flight succeeds. If that is an instance too many, AWS ends the oldest."""
        with self.lock:
            self.in_flight.remove(name)
            wanted, before = self.sold_out.pop(name), self.describe(name)[0]["Instances"]
            autoscaling = self.moto.autoscaling
            autoscaling.set_desired_capacity(AutoScalingGroupName=name, DesiredCapacity=max(wanted, len(before) + 1))
            if wanted <= len(before):
                autoscaling.terminate_instance_in_auto_scaling_group(InstanceId=before[0]["InstanceId"],
                                                                     ShouldDecrementDesiredCapacity=True)
            self._register()

    def route(self, request):
        if request.path.startswith("/latest/"):
            return "imds", lambda: self._instance_metadata(request)
        if request.path == "/v1/credentials":
            assert request.headers["Authorization"] == TOKEN
            return "container", self._session
        return request.form.get("Action", "eks"), lambda: self._call(request)

    def _instance_metadata(self, request):
        if request.path == "/latest/api/token":
            assert request.method == "PUT"
            assert 0 < int(request.headers["X-aws-ec2-metadata-token-ttl-seconds"]) <= 21600
            return Reply(200, "SECRETimds")
        assert request.headers["X-aws-ec2-metadata-token"] == "SECRETimds"
        if request.path == ROLES + "node":
            return self._session()
        return Reply(200, {ROLES: "node", IDENTITY: json.dumps({"region": REGION})}[request.path])

    def _session(self):
        session = self.moto.session()
        return Reply(200, json.dumps({
            "AccessKeyId": session["AccessKeyId"], "SecretAccessKey": session["SecretAccessKey"],
            "Token": session["SessionToken"], "Expiration": session["Expiration"].isoformat()}))

    def _call(self, request):
        action, group = request.form.get("Action"), request.form.get("AutoScalingGroupName")
        if action == "AssumeRoleWithWebIdentity":
            assert request.form["WebIdentityToken"] == TOKEN and "Authorization" not in request.headers
            self.moto.check_calls_after(1)
            return self._forward(request)
        key = re.search(r"Credential=(\w+)/", request.headers["Authorization"])[1]
        self.keys_seen.add(key)
        if key in self.expired:
            return error(403, "ExpiredToken")
        if not request.body:
            self.moto.check_bodiless_signature(request, "eks")
        if action == "SetDesiredCapacity" and group in self.sold_out:
            self.sold_out[group] = int(request.form["DesiredCapacity"])
            self._failed_at[group] = datetime.now(timezone.utc).isoformat(timespec="milliseconds")
            return Reply(200, "<SetDesiredCapacityResponse/>")
        reply = self._forward(request)
        if action == "DescribeScalingActivities" and reply.status == 200 and group in self._failed_at:
            return self._activities(group)
        if action == "DescribeAutoScalingGroups" and reply.status == 200:
            return self._page(reply)
        if action in ("SetDesiredCapacity", "TerminateInstanceInAutoScalingGroup"):
            self._register()
        return reply

    def _register(self):
        """A group that is tagged for a cluster other than ours brings no Nodes here."""
        def is_ours(asg):
            return all(tag["Value"] == self.tag for tag in asg["Tags"] if tag["Key"] == "eks:cluster-name")
        groups = filter(is_ours, self.describe(*self.groups))
        self.registrar.sync([_node(asg, instance) for asg in groups for instance in asg["Instances"]])

    def _forward(self, request):
        return self.moto.send(request.method, request.path, request.body, dict(request.headers))

    def _activities(self, group):
        members = "".join(
            f"<member><Description>Launching a new EC2 instance.</Description><StatusCode>{status}</StatusCode>"
            f"<StartTime>{self._failed_at[group]}</StartTime>"
            "<StatusMessage>We do not have sufficient capacity.</StatusMessage></member>"
            for status in (["InProgress", "Failed"] if group in self.in_flight else ["Failed"]))
        return Reply(200, "<DescribeScalingActivitiesResponse><DescribeScalingActivitiesResult>"
                          f"<Activities>{members}</Activities>"
                          "</DescribeScalingActivitiesResult></DescribeScalingActivitiesResponse>")

    def _page(self, reply):
        """One group a page. To moto, a token is the name of the last group before."""
        root = ElementTree.fromstring(re.sub(r' xmlns="[^"]*"', "", reply.body))
        result = root.find("DescribeAutoScalingGroupsResult")
        groups = result.find("AutoScalingGroups")
        if len(groups) > 1:
            ElementTree.SubElement(result, "NextToken").text = groups[0].findtext("AutoScalingGroupName")
        del groups[1:]
        for group in groups:
            if (name := group.findtext("AutoScalingGroupName")) in self.sold_out:
                group.find("DesiredCapacity").text = str(self.sold_out[name])
        return Reply(200, ElementTree.tostring(root, "unicode"))


def _node(group, instance):
    prefix = "k8s.io/cluster-autoscaler/node-template/label/"
    labels = {tag["Key"].removeprefix(prefix): tag["Value"] for tag in group["Tags"] if tag["Key"].startswith(prefix)}
    return objects.node(instance["InstanceId"], *SIZES[instance["InstanceType"]], labels,
                        providerID="aws:///{AvailabilityZone}/{InstanceId}".format(**instance))
