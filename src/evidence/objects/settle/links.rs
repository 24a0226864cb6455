//! Finds what an object that is not well refers to.
//!
//! Few kinds have a rule of their own: specs name other objects in a few common ways, such as `secretName` and
//! `issuerRef`. A reference to something that does not exist does no harm, since it then fits no finding.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;
use serde_json::Value as Json;

use super::context::{ClusterContext, NamedPod};
use super::nodes::is_kept_off_nodes;
use super::store::Stored;
use crate::evidence::objects::health::{entries, list, text};
use crate::evidence::objects::read::snapshot::State;
use crate::model::pattern::matches;
use crate::model::{Health, Links, Object, ObjectId, ObjectKind, Reason, Reference};

pub(super) const CLOUD_CONTROLLERS: [&str; 4] = ["*cloud-controller*", "*cloud-provider*", "*-ccm*", "*-cpi"];
/// Network plugins are known by name too, since a plugin that is missing has no spec to look at.
const NETWORK_PLUGINS: &str = "cilium calico-node *flannel* *canal weave-net kindnet antrea-agent kube-router aws-node ovnkube-node kube-ovn-cni";
/// The prefixes of the labels with which Flux marks what it has applied, and the kinds that they name.
const FLUX_LABELS: [(&str, &str); 2] =
    [("helm.toolkit.fluxcd.io", "HelmRelease"), ("kustomize.toolkit.fluxcd.io", "Kustomization")];
/// Where a custom resource names the Secret that it writes.
const WRITTEN_SECRETS: [&str; 3] =
    ["/spec/secretName", "/spec/target/name", "/spec/writeConnectionSecretToRef/name"];

/// A Service's host name, as in the message of a failed call to a webhook.
static SERVICE_HOST: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"([a-z0-9-]+)\.([a-z0-9-]+)\.svc(?-u:\b)").expect("the pattern is valid"));

pub(super) struct Linker<'a> {
    context: &'a ClusterContext<'a>,
    /// The name and the selector of each Service, by namespace.
    selectors: OnceCell<HashMap<&'a str, Vec<(&'a str, Json)>>>,
}

impl<'a> Linker<'a> {
    pub fn new(context: &'a ClusterContext<'a>) -> Self {
        Self { context, selectors: OnceCell::new() }
    }

    pub fn is_network_plugin(&self, id: &ObjectId) -> bool {
        let json = self.context.store.0.get(id).and_then(Stored::json);
        id.kind == ObjectKind::DaemonSet
            && (NETWORK_PLUGINS.split(' ').any(|name| matches(name, &id.name))
                || json.is_some_and(|it| it.contains("/cni/net.d")))
    }

    pub fn network_plugins(&self) -> Vec<Reference> {
        let known = NETWORK_PLUGINS.split(' ').map(|name| Reference::new("DaemonSet", "", name));
        let found =
            self.context.store.with_kind(ObjectKind::DaemonSet).filter(|(id, _)| self.is_network_plugin(id));
        known.chain(found.map(|(id, _)| Reference::to(id))).collect()
    }

    /// `id` is the Deployment, or whatever else the workload is.
    pub fn for_workload(&self, object: &Object, id: &ObjectId, unready: &[NamedPod<'_>]) -> Links {
        let json = self.context.store.0.get(id).map(Stored::parsed).unwrap_or_default();
        let mut links = self.for_object(object, &json);
        // With these reasons, the pod fails before it reads any Secret or ConfigMap, so none of them is the
        // cause.
        let code = object.health.as_ref().and_then(Health::reason).map_or("", Reason::code);
        if code.contains("Image") || matches!(code, "Unschedulable" | "OOMKilled") {
            links.needs.clear();
        }
        let template = &json["spec"]["template"];
        let has_label = |(key, value): (&String, &Json)| template["metadata"]["labels"][key] == *value;
        let services = self.selectors().get(id.namespace()).into_iter().flatten();
        let selecting = services.filter(|(_, selector)| entries(selector).all(has_label));
        links.provides.extend(selecting.map(|(name, _)| Reference::new("Service", id.namespace(), name)));
        links.needs.splice(..0, self.pod_needs(object, unready));
        links
    }

    /// The nodes that pods wait for, their claims, and the network plugin that could not set them up.
    pub fn pod_needs(&self, object: &Object, unready: &[NamedPod<'_>]) -> Vec<Reference> {
        let reason = object.health.as_ref().and_then(Health::reason);
        let waits_for_node = matches!(reason, Some(Reason::NodesDown(_)))
            || unready.iter().any(|(_, pod)| is_kept_off_nodes(pod));
        let mut needs = Vec::from_iter(waits_for_node.then(|| Reference::new("Node", "", "*")));
        let unstarted =
            unready.iter().filter_map(|(_, pod)| pod.details.as_ref()).filter(|it| !it.has_started);
        needs.extend(unstarted.flat_map(|details| details.links.needs.clone()));
        if reason.is_some_and(|it| matches!(it.code(), "FailedCreatePodSandBox" | "NetworkNotReady")) {
            needs.extend(self.network_plugins());
        }
        needs
    }

    pub fn for_object(&self, object: &Object, json: &Json) -> Links {
        if object.id.kind.is("Ingress") {
            return Links { needs: ingress_controllers(json), ..Links::default() };
        }
        let (id, metadata) = (&object.id, &json["metadata"]);
        let (namespace, own_kind) = (text(&metadata["namespace"]), text(&json["kind"]));
        let mut links = Links::default();
        let message = object.health.as_ref().and_then(Health::reason).map_or("", Reason::message);
        links.needs.extend(self.named_in(message));
        find_references("", &json["spec"], own_kind, namespace, &mut links.needs);
        if id.kind.is("PersistentVolumeClaim") && text(&json["spec"]["storageClassName"]).is_empty() {
            links.needs.push(Reference::new("StorageClass", "", "*"));
        }
        let provisioner = metadata["annotations"]["volume.kubernetes.io/storage-provisioner"].as_str();
        links.needs.extend(provisioner.and_then(provisioner_workload));
        if id.kind == ObjectKind::Namespace {
            links.parts.push(Reference::new("", &id.name, "*"));
        }
        if id.kind.custom_group().is_some() {
            let written = WRITTEN_SECRETS.iter().find_map(|pointer| json.pointer(pointer)?.as_str());
            let secret = written.or(own_kind.ends_with("Secret").then_some(&id.name));
            links.provides.extend(secret.map(|name| Reference::new("Secret", namespace, name)));
            if own_kind == "HelmRelease" {
                let name = json["spec"]["releaseName"].as_str().unwrap_or(&id.name);
                links.provides.push(Reference::new("Release", namespace, name));
            }
            links.needs.retain(|need| !links.provides.contains(need));
            let parts = list(&json["status"]["resources"]).iter().filter(|part| part["kind"].is_string());
            links.parts.extend(
                parts.map(|it| Reference::new(text(&it["kind"]), text(&it["namespace"]), text(&it["name"]))),
            );
            let chart = text(&json["status"]["helmChart"]).split_once('/');
            links.needs.extend(chart.map(|(namespace, name)| Reference::new("HelmChart", namespace, name)));
        }
        let owners = list(&metadata["ownerReferences"]).iter();
        links.owners.extend(owners.map(|it| Reference::new(text(&it["kind"]), namespace, text(&it["name"]))));
        let release = object.labels.release.as_ref().and_then(|release| release.split_once('/'));
        links.owners.extend(release.map(|(namespace, name)| Reference::new("Release", namespace, name)));
        if release.is_none() && metadata["annotations"]["helm.sh/hook"].is_string() {
            let instance = metadata["labels"]["app.kubernetes.io/instance"].as_str();
            links.owners.extend(instance.map(|name| Reference::new("Release", namespace, name)));
        }
        links.owners.extend(FLUX_LABELS.iter().filter_map(|(prefix, kind)| {
            let label = |key| metadata["labels"][format!("{prefix}/{key}")].as_str();
            Some(Reference::new(kind, label("namespace")?, label("name")?))
        }));
        links
    }

    /// The Services and the aggregated APIs that a controller's message names.
    fn named_in(&self, message: &str) -> Vec<Reference> {
        let services =
            SERVICE_HOST.captures_iter(message).map(|it| Reference::new("Service", &it[2], &it[1]));
        let apis = self.context.store.with_kind(ObjectKind::ApiService).filter(|(id, stored)| {
            *stored.state() == State::ApiService { is_aggregated: true }
                && id.name.split_once('.').is_some_and(|(_, group)| message.contains(group))
        });
        services.chain(apis.map(|(id, _)| Reference::to(id))).collect()
    }

    fn selectors(&self) -> &HashMap<&'a str, Vec<(&'a str, Json)>> {
        self.selectors.get_or_init(|| {
            let selectors = self.context.store.with_kind(ObjectKind::Service).filter_map(|(id, stored)| {
                let selector = stored.parsed().pointer("/spec/selector")?.clone();
                entries(&selector).next().is_some().then(|| (id.namespace(), (&*id.name, selector.clone())))
            });
            selectors.into_group_map()
        })
    }
}

/// An Ingress gets its address from its controller, which copies it from its own Service. Both are nearly always
/// named after the class or have one of these words.
fn ingress_controllers(ingress: &Json) -> Vec<Reference> {
    let words = ingress["spec"]["ingressClassName"].as_str().into_iter().chain(["ingress", "load-balancer"]);
    let named = |word| ["Service", "Deployment"].map(|kind| Reference::new(kind, "", &format!("*{word}*")));
    words.flat_map(named).collect()
}

/// A driver's workloads are named after it: `ebs.csi.aws.com` has `ebs-csi-controller`.
fn provisioner_workload(provisioner: &str) -> Option<Reference> {
    let mut words = provisioner.rsplit('/').next()?.split('.');
    let word = words.find(|word| word.len() > 2 && !matches!(*word, "csi" | "driver"))?;
    Some(Reference::new("Deployment", "", &format!("*{word}*")))
}

/// Collects what the value of this key refers to, at any depth.
fn find_references(key: &str, value: &Json, own_kind: &str, namespace: &str, found: &mut Vec<Reference>) {
    match value {
        Json::Array(items) => {
            items.iter().for_each(|item| find_references(key, item, own_kind, namespace, found))
        }
        Json::String(name) => {
            let kind = key.strip_suffix("Name").filter(|kind| !kind.is_empty() && !name.is_empty());
            found.extend(kind.map(|kind| Reference::new(kind, namespace, name)));
        }
        // A volume's claim matters only until the pod has started, which the pod says.
        Json::Object(_) if value["optional"] == true || key == "persistentVolumeClaim" => {}
        Json::Object(fields) => {
            let kind = match key {
                "dependsOn" => Some(own_kind),
                "service" | "secret" | "configMap" => Some(key),
                _ => {
                    ["KeyRef", "Ref", "Refs", "Reference"].iter().find_map(|ending| key.strip_suffix(ending))
                }
            };
            if let Some((kind, name)) = kind.filter(|kind| !kind.is_empty()).zip(value["name"].as_str()) {
                let kind = value["kind"].as_str().unwrap_or(kind);
                found.push(Reference::new(kind, value["namespace"].as_str().unwrap_or(namespace), name));
            }
            fields.iter().for_each(|(key, inner)| find_references(key, inner, own_kind, namespace, found));
        }
        _ => {}
    }
}
