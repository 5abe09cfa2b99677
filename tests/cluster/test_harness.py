"""Other tests trust the fake kubelet to notice a lost build, so check that it does."""

from tools.harness import objects, wait_for


def test_the_kubelet_tells_a_finished_build_from_a_lost_one(api, kubelet):
    api.create(objects.node("a"))
    api.create(objects.node("b"))
    api.create(objects.build("scheduled", seconds=0.2))
    api.create(objects.build("deleted", node="a"))
    api.create(objects.build("stranded", node="b"))
    api.create(objects.replica_set("web"))
    wait_for(lambda: api.names("Pod", fields="status.phase=Succeeded") == {"scheduled"}, "the short build to end")
    wait_for(lambda: len(api.names("Pod", fields="status.phase=Running")) == 3, "the other pods to run")

    api.delete("Pod", "deleted", "default", grace=30)
    api.delete("Node", "b")

    wait_for(lambda: not api.names("Pod") & {"deleted", "stranded"}, "both builds to go")
    assert kubelet.lost == {"default/deleted": "it was deleted", "default/stranded": "its node b was removed"}
