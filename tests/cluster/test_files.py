"""Each way in which the real kubectl saves a cluster gives the plan that the cluster itself does."""

import json

from tools.harness import objects, wait_for

KINDS = "nodes,pods,namespaces,pdb,rs,rc,sts,ds,jobs,pvc,pv,storageclasses,csinodes"


def test_every_dump_gives_the_live_plan(cluster, api, kubelet, stepdown, tmp_path):
    def verdicts(*source):
        done = stepdown.run("plan", "-o", "json", *source)
        assert done.returncode == 0, done.stderr
        return {node["name"]: (node["state"], node["utilization"], [each["pod"] for each in node.get("blockers", [])])
                for node in json.loads(done.stdout)["nodes"]}

    for name in ("building", "empty", "full"):
        api.create(objects.node(name))
    note = {"note": 'caf\u00e9 \U0001f680 "quoted"\n---\n\tand a line that is folded, being long' * 3}
    api.create(objects.build("build", cpu="1", node="building", annotations=note))
    api.create(objects.pod("web", cpu="3", node="full"))
    wait_for(lambda: not any(node["spec"].get("taints") for node in api.items("Node")), "the nodes to be ready")
    expected = verdicts()
    assert expected["building"] == ("unremovable", 0.25, ["default/build"])
    assert (expected["empty"][:2], expected["full"][:2]) == (("unneeded", 0), ("unremovable", 0.75))

    for form in ("json", "yaml"):
        listed = cluster.run("kubectl", "get", KINDS, "-A", "-o", form)
        dumped = cluster.run("kubectl", "cluster-info", "dump", "-A", "-o", form)
        cluster.run("kubectl", "cluster-info", "dump", "-A", "-o", form, "--output-directory", tmp_path / form)
        assert verdicts("-f", tmp_path / form) == expected
        # The last two are what PowerShell 5 writes, with Out-File -Encoding utf8 and with ">".
        for encoding, line_end in (("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")):
            for command, text in (("get", listed), ("dump", dumped)):
                file = tmp_path / f"{command}-{encoding}.{form}"
                file.write_text(text, encoding, newline=line_end)
                assert verdicts("-f", file) == expected, file.name
