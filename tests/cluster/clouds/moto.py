"""moto_server, checking every call's signature and rights."""

import json
import re
import secrets
from http.client import HTTPConnection
from pathlib import Path

import botocore.session
from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.config import Config
from botocore.credentials import Credentials

from tools.harness import Process, free_port

from .fake_server import TOOLS, Reply

REGION = "us-east-1"
MANUAL = Path(__file__).parents[3] / "docs/providers/aws.md"
# moto makes clients of its own, which would look for credentials.
SETTINGS = {"MOTO_EC2_LOAD_DEFAULT_AMIS": "false", "AWS_EC2_METADATA_DISABLED": "true"}


def allow(actions, **more):
    return json.dumps({"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": actions, **more}]})


class Moto:
    """Its user and its role `stepdown` have the rights that the manual lists, and no others."""

    def __init__(self, folder):
        self.port = free_port()
        self._sessions = {}
        self.process = Process([TOOLS / "bin/moto_server", "--host=127.0.0.1", f"--port={self.port}"],
                               folder / "moto.log", SETTINGS)
        self.process.wait_until(lambda: self.send("GET", "/moto-api/").status == 200, "moto")
        iam = self._client("iam", {"AccessKeyId": "setup", "SecretAccessKey": "setup"})
        policy = json.loads(re.search(r"```json\n(.*?)```", MANUAL.read_text(), re.DOTALL)[1])
        for statement in policy["Statement"]:
            statement.pop("Condition", None)  # moto knows no resource tags
        keys = {}
        for user, rights in {"admin": allow("*", Resource="*"), "stepdown": json.dumps(policy)}.items():
            iam.create_user(UserName=user)
            iam.put_user_policy(UserName=user, PolicyName="rights", PolicyDocument=rights)
            keys[user] = iam.create_access_key(UserName=user)["AccessKey"]
        self.key = keys["stepdown"]
        trust = allow("sts:AssumeRole", Principal={"AWS": iam.get_user(UserName="admin")["User"]["Arn"]})
        self.role = iam.create_role(RoleName="stepdown", AssumeRolePolicyDocument=trust)["Role"]["Arn"]
        iam.put_role_policy(RoleName="stepdown", PolicyName="rights", PolicyDocument=json.dumps(policy))
        self.autoscaling, self.ec2, self.eks, self.sts = (
            self._client(service, keys["admin"]) for service in ("autoscaling", "ec2", "eks", "sts"))
        self.image = self.ec2.register_image(Name="node")["ImageId"]
        self.check_calls_after(0)

    def check_calls_after(self, unchecked):
        assert self.send("POST", "/moto-api/reset-auth", str(unchecked), {"Content-Type": "text/plain"}).status == 200

    def session(self):
        session = self.sts.assume_role(RoleArn=self.role, RoleSessionName=secrets.token_hex(4))["Credentials"]
        self._sessions[session["AccessKeyId"]] = session
        return session

    def check_bodiless_signature(self, request, service):
        """moto refuses every request without a body, botocore's too. So botocore checks it, and moto lets it by."""
        key_id, names, signature = re.fullmatch(
            r"AWS4-HMAC-SHA256 Credential=(\w+)/\S+, SignedHeaders=(\S+), Signature=(\w+)",
            request.headers["Authorization"]).groups()
        same = AWSRequest(request.method, request.path, {name: request.headers[name] for name in names.split(";")})
        same.context["timestamp"] = request.headers["X-Amz-Date"]
        signer = SigV4Auth(Credentials(key_id, self._sessions[key_id]["SecretAccessKey"]), service, REGION)
        assert signature == signer.signature(signer.string_to_sign(same, signer.canonical_request(same)), same)
        self.check_calls_after(1)

    def send(self, method, path, body=None, headers=None):
        connection = HTTPConnection("127.0.0.1", self.port, timeout=120)
        try:
            connection.request(method, path, body, headers or {})
            reply = connection.getresponse()
            return Reply(reply.status, reply.read().decode(),
                         {name: value for name, value in reply.getheaders() if name.lower().startswith("x-amz")})
        finally:
            connection.close()

    def _client(self, service, key):
        return botocore.session.get_session().create_client(
            service, REGION, endpoint_url=f"http://127.0.0.1:{self.port}", config=Config(proxies={}, read_timeout=120),
            aws_access_key_id=key["AccessKeyId"], aws_secret_access_key=key["SecretAccessKey"])
