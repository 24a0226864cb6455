//! Images are compared by container.

use serde_json::{Value, json};

use super::platform::{list, object};
use crate::sandbox::Sandbox;

/// A dump of one Deployment, from its containers as `name=image`. The one called `init` is an init container.
fn dump(containers: &str) -> String {
    let container = |(name, image)| json!({"name": name, "image": image});
    let all = containers.split(' ').filter_map(|it| it.split_once('=')).map(container);
    let (init, others): (Vec<_>, Vec<_>) = all.partition(|it| it["name"] == "init");
    let spec = json!({"template": {"spec": {"initContainers": init, "containers": others}}});
    list([object("Deployment", "shop/web", json!({"spec": spec}))])
}

fn learned(runs: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    for (number, containers) in runs.iter().enumerate() {
        let made = format!("\"creationTimestamp\": \"2026-03-0{}T09:00:00Z\", \"uid\"", number + 1);
        sandbox.put(&format!("golden/{number}/objects.json"), dump(containers).replace("\"uid\"", &made));
    }
    sandbox.run("learn golden -o golden.yaml").exits(0);
    sandbox
}

fn errors(sandbox: &Sandbox, containers: &str) -> Vec<String> {
    let report = sandbox.put("run.json", dump(containers)).run("check -b golden.yaml run.json --format json");
    let rows: Vec<Value> = serde_json::from_value(report.json()["runs"][0]["deviations"].take()).unwrap();
    let errors = rows.iter().filter(|row| row["severity"] == "error");
    errors.map(|row| row["summary"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn each_change_is_one_error_with_the_container_and_both_values() {
    for (old, new, expected) in [
        ("app=a:1", "app=a:2", "image a of shop went from 1 to 2 in container app"),
        ("init=a:1 app=a:1", "init=a:2 app=a:1", "image a of shop went from 1 to 2 in container init"),
        ("p=a:1 q=a:2", "p=a:2 q=a:2", "image a of shop went from 1 to 2 in container p"),
        ("p=a:1 q=a:1", "p=a:2 q=a:2", "image a of shop went from 1 to 2 in containers p, q"),
        (
            "p=a:1@sha256:11 q=b:1",
            "p=a:1@sha256:22 q=b:1",
            "image a of shop went from 1@sha256:11 to 1@sha256:22 in container p",
        ),
        ("app=x.io/a:1", "app=y.io/a:2", "shop now pulls y.io/a:2 in place of x.io/a:1 in container app"),
        (
            "p=a:1 q=a:2",
            "p=a:2 q=a:1",
            "shop now runs a 2 in place of 1 in container p; now runs a 1 in place of 2 in container q",
        ),
        (
            "init=a:1 app=b:1",
            "init=b:1 app=a:1",
            "shop now pulls b in place of a in container init; now pulls a in place of b in container app",
        ),
        ("app=a:1", "init=b:1 app=a:1", "shop now also runs b in container init"),
    ] {
        let sandbox = learned(&[old]);
        assert_eq!(errors(&sandbox, old), [""; 0]);
        assert_eq!(errors(&sandbox, new), [expected]);
        sandbox.run("accept -b golden.yaml run.json").exits(0);
        assert_eq!(errors(&sandbox, new), [""; 0]);
    }
}

#[test]
fn only_the_container_whose_tag_differs_among_runs_may_have_any_tag() {
    let sandbox = learned(&["p=a:1 q=a:7", "p=a:1 q=a:8"]);
    assert_eq!(errors(&sandbox, "p=a:1 q=a:9"), [""; 0]);
    assert_eq!(errors(&sandbox, "p=a:9 q=a:1").len(), 1);
}

#[test]
fn a_baseline_that_names_no_containers_asks_only_for_the_images() {
    let sandbox = learned(&["p=a:1 q=b:1"]);
    sandbox.put("golden.yaml", sandbox.get("golden.yaml").replace("p=a", "a").replace("q=b", "b"));
    assert_eq!(errors(&sandbox, "p=b:1 q=a:1"), [""; 0]);
    assert_eq!(errors(&sandbox, "p=a:1 q=b:2"), ["image b of shop went from 1 to 2 in container q"]);
}

#[test]
fn an_update_that_adds_settings_names_the_containers_too() {
    let sandbox = learned(&["p=a:1 q=b:1"]);
    let older = "schema: 1\nname: shop\nevidence: [objects]\nstages: [{name: api-server}]\nobjects: {shop: {workloads: {shop/web: {images: ['a:1', 'b:1']}}}}\n";
    sandbox.put("golden.yaml", older).run("learn --update golden.yaml golden").exits(0);
    assert_eq!(errors(&sandbox, "p=a:1 q=b:1"), [""; 0]);
    assert_eq!(errors(&sandbox, "p=b:1 q=a:1").len(), 1);
}
