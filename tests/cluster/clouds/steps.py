"""Steps that every provider's tests take."""

from tools.harness import objects, wait_for


def runs(api, name):
    """Waits until the pod runs, and returns its node."""
    wait_for(lambda: api.get("Pod", name, "default")["status"]["phase"] == "Running", f"{name} to run")
    return api.get("Pod", name, "default")["spec"]["nodeName"]


def is_turned_down(api, name):
    fields = f"involvedObject.name={name},reason=NotTriggerScaleUp"
    wait_for(lambda: api.items("Event", "default", fields=fields), f"{name} to be turned down")


def ci_build(name, **spec):
    """One fills a node of four cores, which must be labelled for it and have a disk."""
    step = objects.container("step", {"cpu": "3", "memory": "1Gi", "ephemeral-storage": "10Gi"})
    return objects.build(name, containers=[step], nodeSelector={"team": "ci"}, **spec)


def three_builds_come_and_go(api, kubelet, instances):
    """From no nodes to three and back. The idle nodes go first, and the busy one only when its build has ended."""
    names = ["first", "second", "third"]
    for name in names:
        api.create(ci_build(name))
    nodes = [runs(api, name) for name in names]
    assert instances() == set(nodes) and len(set(nodes)) == 3

    kubelet.finish("first")
    kubelet.finish("third")
    wait_for(lambda: instances() == {nodes[1]}, "the idle nodes to go")
    kubelet.finish("second")
    wait_for(lambda: not instances() and not api.names("Node"), "the last node to go")
