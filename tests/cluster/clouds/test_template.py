"""`stepdown template`, and through its look-ups every source of credentials."""

import json
import subprocess

import pytest
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from tools.harness import objects, stepdown_program

from . import fake_aws, fake_google

GKE = "gke --machine-type g2-standard-4 --zone us-central1-a -o json"
AWS = "aws --instance-type m5.large --zone us-east-1a -o json"


def node_from(done):
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def error_from(done, code=1):
    assert (done.returncode, done.stdout) == (code, ""), done.stderr
    return done.stderr


def test_a_stated_size_needs_no_cloud(template, google):
    node = node_from(template(f"{GKE} --cpu 4 --memory 16Gi --gpus 2 --label team=ci --taint ci=true:NoSchedule"))
    assert node["status"]["capacity"] == {"cpu": "4", "memory": "16048Mi", "nvidia.com/gpu": "2", "pods": "110"}
    assert node["status"]["allocatable"] == {"cpu": "3920m", "memory": "13325Mi", "nvidia.com/gpu": "2", "pods": "110"}
    assert node["metadata"]["labels"].items() >= {"team": "ci", "beta.kubernetes.io/os": "linux"}.items()
    assert node["spec"]["taints"] == [{"key": "ci", "value": "true", "effect": "NoSchedule"}]
    assert [each["type"] for each in node["status"]["conditions"] if each["status"] == "True"] == ["Ready"]
    assert "13325Mi" in template("gke --machine-type n2-custom-4-16384 --zone us-central1-a").stdout
    assert not google.calls


def test_a_printed_node_shows_what_would_fit(template, tmp_path):
    node, pods = tmp_path / "node.json", tmp_path / "pods.json"
    node.write_text(template(f"{AWS} --cpu 2 --memory 8Gi").stdout)
    builds = [objects.build("small", cpu="1930m"), objects.build("large", cpu="2")]
    pods.write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": builds}))
    told = subprocess.check_output([stepdown_program(), "explain", "pods", "-f", node, "-f", pods, "-o", "json"])
    fits = {pod["pod"]: pod["fits"] for pod in json.loads(told)["pods"]}
    assert fits == {"default/small": ["template"], "default/large": []}


@pytest.mark.parametrize("arguments, code, words", [
    ("gke --zone z --cpu 1 --memory 1Gi", 2, "missing --machine-type"),
    ("aws --instance-type t --cpu 1 --memory 1Gi", 2, "missing --zone"),
    (f"{GKE} --cpu 4", 2, "missing --memory"),
    (f"{GKE} --cpu 4 --memory 16", 2, "such as 16Gi"),
    (f"{GKE} --cpu 4 --memory 1Ei", 1, "at most 1Pi"),
    (f"{GKE} --cpu 4 --memory 1Gi --taint x", 2, "is not a taint"),
    (f"{GKE} --cpu 4 --memory 1Gi --label kubernetes.io/os=windows", 1, '"windows", but this machine has "linux"'),
    ("gke --machine-type z9-huge --zone us-central1-a", 1, "'z9-huge' was not found"),
])
def test_a_bad_spec_is_named(template, arguments, code, words):
    assert words in error_from(template(arguments), code)


def test_gke_looks_the_type_up_through_throttling(template, google):
    google.faults["machineTypes.get"] = [fake_google.error(403, "rateLimitExceeded"),
                                         fake_google.error(503, "backendError")]
    node = node_from(template(GKE))
    assert node["status"]["allocatable"]["nvidia.com/gpu"] == "1"
    assert node["metadata"]["labels"][fake_google.GPU_LABEL] == "nvidia-l4"
    assert google.callers == {"instance"}


def test_a_service_account_key_signs_for_its_token(template, google, tmp_path):
    key, other = (rsa.generate_private_key(65537, 2048) for _ in range(2))
    pem = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    path = tmp_path / "key.json"
    path.write_text(json.dumps({
        "type": "service_account", "project_id": fake_google.PROJECT, "client_email": "me@builds",
        "private_key_id": "1", "private_key": pem.decode(), "token_uri": f"{google.url}/token"}))
    google.public_key = key.public_key()
    node_from(template(GKE, GOOGLE_APPLICATION_CREDENTIALS=path))
    assert google.callers == {"me@builds"} and "metadata" not in google.calls

    google.public_key = other.public_key()
    assert "invalid_grant" in error_from(template(GKE, GOOGLE_APPLICATION_CREDENTIALS=path))


def test_servers_are_verified(template, google, aws, tmp_path):
    pair = tmp_path / "server.crt", tmp_path / "server.key"
    subprocess.run(["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=fake", "-addext",
                    "subjectAltName=IP:127.0.0.1", "-out", pair[0], "-keyout", pair[1]],
                   check=True, capture_output=True)
    for command, trust, override in [
        (GKE, "SSL_CERT_FILE", {"CLOUDSDK_API_ENDPOINT_OVERRIDES_COMPUTE": google.listen(pair) + "/compute/v1/"}),
        (AWS, "AWS_CA_BUNDLE", {"AWS_ENDPOINT_URL_EC2": aws.listen(pair)}),
    ]:
        assert "certificate" in error_from(template(command, **override))
        node_from(template(command, **override, **{trust: pair[0]}))


def test_aws_takes_off_what_eks_reserves(template, aws):
    aws.faults["DescribeInstanceTypes"] = [fake_aws.error(503, "RequestLimitExceeded")]
    node = node_from(template(f"{AWS} --disk-size 20Gi"))
    assert node["status"]["allocatable"] == {
        "cpu": "1930m", "memory": "7378Mi", "ephemeral-storage": "17Gi", "pods": "29"}
    node = node_from(template("aws --instance-type g5g.16xlarge --zone us-east-1a -o json"))
    assert node["metadata"]["labels"]["kubernetes.io/arch"] == "arm64"
    assert node["status"]["capacity"]["nvidia.com/gpu"] == "2"


def test_aws_credentials_come_in_the_order_of_the_sdks(template, aws, tmp_path):
    def sources_asked():
        aws.calls.clear()
        aws.keys_seen.clear()
        node_from(template(AWS, **env))
        return set(aws.calls) - {"DescribeInstanceTypes"}

    env, key, token = {}, aws.moto.key, tmp_path / "token"
    token.write_text(fake_aws.TOKEN + "\n")
    assert sources_asked() == {"imds"}

    env.update(AWS_CONTAINER_CREDENTIALS_FULL_URI=f"{aws.url}/v1/credentials",
               AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE=token)
    assert sources_asked() == {"container"}

    (tmp_path / "credentials").write_text(
        "[ci]\naws_access_key_id = {AccessKeyId}\naws_secret_access_key = {SecretAccessKey}\n".format(**key))
    env.update(AWS_PROFILE="ci")
    assert (sources_asked(), aws.keys_seen) == (set(), {key["AccessKeyId"]})

    env.update(AWS_WEB_IDENTITY_TOKEN_FILE=token, AWS_ROLE_ARN=aws.moto.role)
    assert sources_asked() == {"AssumeRoleWithWebIdentity"}

    session = aws.moto.session()
    env.update(AWS_ACCESS_KEY_ID=session["AccessKeyId"], AWS_SECRET_ACCESS_KEY=session["SecretAccessKey"],
               AWS_SESSION_TOKEN=session["SessionToken"])
    assert (sources_asked(), aws.keys_seen) == (set(), {session["AccessKeyId"]})


def test_bad_aws_credentials_do_not_fall_back_on_others(template, aws):
    key_id = aws.moto.key["AccessKeyId"]
    assert "AuthFailure" in error_from(template(AWS, AWS_ACCESS_KEY_ID=key_id, AWS_SECRET_ACCESS_KEY="SECRETwrong"))
    assert "AWS_SECRET_ACCESS_KEY" in error_from(template(AWS, AWS_ACCESS_KEY_ID=key_id))
    assert "credentials" in error_from(template(AWS, AWS_PROFILE="absent"))
    assert "DISABLED" in error_from(template(AWS, AWS_EC2_METADATA_DISABLED="true"))
    assert "imds" not in aws.calls
