//! Generates dumps of large clusters: a recorded one, with more nodes and more copies of one workload.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::write::GzEncoder;
use itertools::Itertools;
use serde::Serialize;
use serde_json::ser::PrettyFormatter;
use serde_json::{Value, json};

use crate::files::{cached, fixture};

/// The recorded node that is copied.
const NODE: &str = "ci-f97fl-md-0-xrl7h-4pth2";
const WORKLOADS_PER_NAMESPACE: usize = 5;

#[derive(Clone, Copy, Debug)]
pub enum Format {
    /// As `kubectl get -o json` indents it.
    Json,
    /// As `kubectl get -o yaml` writes it.
    Yaml,
    /// As `bootdiff collect` writes it: gzipped JSON, with one object on each line.
    Collected,
}

/// What is added to the recorded cluster.
#[derive(Clone, Copy, Debug)]
pub struct Size {
    /// The name of the recorded Deployment that is copied.
    pub model: &'static str,
    pub nodes: usize,
    pub workloads: usize,
    pub pods_each: usize,
}

impl Size {
    pub fn tenth(self) -> Self {
        Self { nodes: self.nodes / 10, workloads: self.workloads / 10, ..self }
    }
}

/// Every added workload runs an image with this `tag`.
pub fn dump(size: Size, format: Format, tag: &str) -> io::Result<PathBuf> {
    let Size { model, nodes, workloads, pods_each } = size;
    cached(&format!("{model}-{nodes}-{workloads}-{pods_each}-{format:?}-{tag}"), |path| {
        let recorded = recorded_items(format)?;
        let find = |kind: &str, name: &str| {
            let is_it = |item: &Value| {
                item["kind"] == kind
                    && item["metadata"]["name"].as_str().is_some_and(|own| own.starts_with(name))
            };
            recorded
                .iter()
                .find(|(item, _)| is_it(item))
                .ok_or_else(|| io::Error::other(format!("no {name}")))
        };
        let (node, workload, pod) = (find("Node", NODE)?, find("Deployment", model)?, find("Pod", model)?);
        let [home, pod_name] =
            ["namespace", "name"].map(|key| pod.0["metadata"][key].as_str().unwrap_or_default());
        let namespace = find("Namespace", home)?;
        let image =
            workload.0["spec"]["template"]["spec"]["containers"][0]["image"].as_str().unwrap_or_default();
        let pod_node = pod.0["spec"]["nodeName"].as_str().unwrap_or_default();
        let in_team = |text: String, number: usize| {
            text.replace(image, &format!("example.com/app:{tag}"))
                .replace(model, &format!("app-{number}"))
                .replace(home, &format!("team-{}", number / WORKLOADS_PER_NAMESPACE))
        };
        let new_nodes =
            (0..nodes).map(|number| copy(node, number).replace(NODE, &format!("worker-{number}")));
        let namespaces =
            (0..workloads).step_by(WORKLOADS_PER_NAMESPACE).map(|at| in_team(copy(namespace, at), at));
        let new_workloads = (0..workloads).map(|number| in_team(copy(workload, number), number));
        let pods = (0..workloads * pods_each).map(|number| {
            let text = copy(pod, number)
                .replace(pod_name, &format!("{}{number:05x}", &pod_name[..pod_name.len() - 5]));
            // The pods of a workload come up in no order, over some minutes.
            let text = text.replace("T14:44:", &format!("T14:{}:", 44 + number * 7 % 11));
            in_team(text.replace(pod_node, &format!("worker-{}", number % nodes)), number / pods_each)
        });
        let items = recorded.iter().map(|(_, text)| text.clone());
        write_list(path, format, items.chain(new_nodes).chain(namespaces).chain(new_workloads).chain(pods))
    })
}

/// Each recorded object, and its text in this format.
fn recorded_items(format: Format) -> io::Result<Vec<(Value, String)>> {
    let list = fixture("platform/healthy-1/objects.yaml.gz")?;
    let items = list.split_once("\nkind: List").map_or("", |(items, _)| items).split("\n- ").skip(1);
    let with_text = |yaml: &str| {
        let item: Value = serde_yaml::from_str(&format!("  {yaml}")).map_err(io::Error::other)?;
        let text = match format {
            Format::Json => indented(&item)?,
            Format::Yaml => format!("- {yaml}"),
            Format::Collected => item.to_string(),
        };
        Ok((item, text))
    };
    items.map(with_text).collect()
}

fn indented(item: &Value) -> io::Result<String> {
    let mut text = Vec::new();
    item.serialize(&mut serde_json::Serializer::with_formatter(
        &mut text,
        PrettyFormatter::with_indent(b"    "),
    ))?;
    Ok(String::from_utf8_lossy(&text).lines().map(|line| format!("        {line}")).join("\n"))
}

/// An object's text with a uid of its own.
fn copy((item, text): &(Value, String), number: usize) -> String {
    let uid = item["metadata"]["uid"].as_str().unwrap_or_default();
    text.replace(uid, &format!("{number:08x}{}", &uid[8..]))
}

fn write_list(path: &Path, format: Format, items: impl Iterator<Item = String>) -> io::Result<()> {
    let file = BufWriter::new(File::create(path)?);
    let (mut out, opening, separator, ending): (Box<dyn Write>, _, _, _) = match format {
        Format::Json => (
            Box::new(file),
            "{\n    \"apiVersion\": \"v1\",\n    \"items\": [\n",
            ",\n",
            "\n    ],\n    \"kind\": \"List\"\n}",
        ),
        Format::Yaml => (Box::new(file), "apiVersion: v1\nitems:\n", "\n", "\nkind: List"),
        Format::Collected => (
            Box::new(GzEncoder::new(file, Compression::default())),
            "{\"apiVersion\":\"v1\",\"kind\":\"List\",\"items\":[\n",
            ",\n",
            "\n]}",
        ),
    };
    writeln!(out, "{opening}{}{ending}", items.format(separator))?;
    out.flush()
}

/// One CRD whose field allows `count` values, which begin with the number `first`.
pub fn with_enum(count: usize, first: usize) -> io::Result<PathBuf> {
    cached(&format!("enum-{count}-{first}.json"), |path| {
        let values = (first..first + count).map(|number| format!("value-{number}")).collect_vec();
        let schema = json!({"type": "object", "properties": {"size": {"type": "string", "enum": values}}});
        let version =
            json!({"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema": schema}});
        let definition = json!({
            "apiVersion": "apiextensions.k8s.io/v1",
            "kind": "CustomResourceDefinition",
            "metadata": {"name": "widgets.example.com", "resourceVersion": "1"},
            "spec": {"group": "example.com", "scope": "Cluster", "versions": [version]},
        });
        fs::write(path, format!("{:#}", json!({"apiVersion": "v1", "kind": "List", "items": [definition]})))
    })
}

/// A folder for each cluster, with a log and a dump. Each cluster has times and uids of its own.
pub fn fleet(count: usize) -> io::Result<PathBuf> {
    cached(&format!("clusters-{count}"), |fleet| {
        for number in 0..count {
            let (folder, model) = (fleet.join(format!("cluster-{number:03}")), number % 3 + 1);
            let (month, day) = (number / 28 % 11 + 1, number % 28 + 1);
            let log = fixture(&format!("platform/healthy-{model}/kube-apiserver.log.gz"))?;
            let log =
                log.lines().map(|line| line.replacen("1225 ", &format!("{month:02}{day:02} "), 1)).join("\n");
            let objects = fixture(&format!("platform/healthy-{model}/objects.yaml.gz"))?
                .replace("2026-12-25T", &format!("2026-{month:02}-{day:02}T"))
                .replace(" uid: ", &format!(" uid: {number}-"));
            fs::create_dir_all(&folder)?;
            fs::write(folder.join("kube-apiserver.log"), log + "\n")?;
            fs::write(folder.join("objects.yaml"), objects)?;
        }
        Ok(())
    })
}
