mod fields;
mod noise;
mod secrecy;

use serde_json::{Value as Json, json};

use super::*;

fn object(api_version: &str, kind: &str, path: &str, mut body: Json) -> Json {
    let (namespace, name) = path.split_once('/').unwrap_or(("", path));
    body["apiVersion"] = json!(api_version);
    body["kind"] = json!(kind);
    body["metadata"]["namespace"] = json!(namespace);
    body["metadata"]["name"] = json!(name);
    body
}

fn deployment(container: Json) -> Json {
    object(
        "apps/v1",
        "Deployment",
        "shop/web",
        json!({"spec": {"template": {"spec": {"containers": [container]}}}}),
    )
}

fn config_map(path: &str, data: Json) -> Json {
    object("v1", "ConfigMap", path, json!({"data": data}))
}

fn widget(spec: Json) -> Json {
    object("example.com/v1", "Widget", "shop/one", json!({"spec": spec}))
}

fn read(objects: &[Json]) -> Vec<Settings> {
    let id = |json: &Json| {
        let kind = ObjectKind::new(text(&json["apiVersion"]), text(&json["kind"]));
        ObjectId::new(kind, text(&json["metadata"]["namespace"]), text(&json["metadata"]["name"]))
    };
    let stored = objects.iter().map(|json| (id(json), json.to_string())).sorted().collect_vec();
    read_settings(&stored.iter().map(|(id, text)| (id, text.as_str())).collect_vec())
}

fn ids(objects: &[Json]) -> Vec<String> {
    read(objects).iter().map(|settings| settings.id.to_string()).collect()
}

/// Each field of each object as `path = value`.
fn lines(objects: &[Json]) -> Vec<String> {
    let fields = read(objects).into_iter().flat_map(|settings| settings.fields);
    fields.map(|(path, value)| format!("{path} = {value}")).collect()
}
