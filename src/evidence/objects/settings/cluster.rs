//! Collects what differs from one cluster to the next, such as the names of nodes, and how the objects refer to
//! each other.

use hashbrown::{HashMap, HashSet};
use itertools::Itertools;

use super::{Pattern, StoredJson, is_among, items, noise, pattern, redaction, secrecy, selection, text};
use crate::evidence::secrets::is_short_word;
use crate::model::{ObjectId, ObjectKind, Value};

const NODE: &str = "<node>";
/// A longer name is shown as its digest.
const LONGEST_NAME: usize = 253;

/// Kinds, and where such an object has the cluster's name or domain.
const CLUSTER_NAMES: [(&str, &str, &str); 5] = [
    ("Node", "/metadata/annotations/cluster.x-k8s.io~1cluster-name", "<cluster>"),
    ("Node", "/metadata/labels/alpha.eksctl.io~1cluster-name", "<cluster>"),
    ("Node", "/metadata/labels/kubernetes.azure.com~1cluster", "<cluster>"),
    ("Infrastructure.config.openshift.io", "/status/infrastructureName", "<cluster>"),
    ("DNS.config.openshift.io", "/spec/baseDomain", "<domain>"),
];
/// The cluster's name and its apiserver's host, in the ConfigMaps that kubeadm and EKS write.
static NAME_IN_CONFIG: Pattern = pattern!(r"(?m)^\s*(?:clusterName: |(server: https://))([\w.-]+)");
/// The ending that Kubernetes, kustomize or a controller adds to make a name unique.
static GENERATED_ENDING: Pattern = pattern!(
    r"-([bcdfghjklmnpqrstvwxz24-9]{5}|[bcdfghjklmnpqrstvwxz24-9]{8,10}|[0-9a-f]{8,15}|[0-9a-v]{13})$"
);
/// Real words that look like such an ending.
pub(super) const WORDS_WITHOUT_VOWELS: &str =
    "https http2 httpd smtps smtpd dhcpd nfsv4 pgsql mssql kmsv2 vsftp sftpd";

#[derive(Default)]
pub(super) struct Cluster<'a> {
    /// Each name or address that is this cluster's own, and what stands for it.
    stand_ins: HashMap<String, String>,
    /// The first word of each of those names. A text without any such word needs no search.
    first_words: HashSet<String>,
    autoscaled: HashSet<ObjectId>,
    controller_accounts: HashSet<String>,
    last_revisions: HashMap<ObjectId, u64>,
    claims_by_volume: HashMap<String, StoredJson<'a>>,
    storage_classes: HashMap<&'a str, StoredJson<'a>>,
}

impl<'a> Cluster<'a> {
    pub fn add(&mut self, object: StoredJson<'a>) {
        self.note_own_names(&object);
        self.note_relations(object);
    }

    fn note_own_names(&mut self, object: &StoredJson) {
        let name = &*object.id.name;
        if object.id.kind == ObjectKind::Node {
            self.add_stand_in(name, NODE);
            self.add_stand_in(object.label("kubernetes.io/hostname").unwrap_or_default(), NODE);
            for address in items(&object.json["status"]["addresses"]) {
                let is_ip = text(&address["type"]).ends_with("IP");
                self.add_stand_in(text(&address["address"]), if is_ip { "<node address>" } else { NODE });
            }
        } else if object.id.kind == ObjectKind::Service {
            let spec = &object.json["spec"];
            for address in items(&spec["clusterIPs"]).iter().chain([&spec["clusterIP"]]) {
                self.add_stand_in(text(address), "<service address>");
            }
        } else if object.kind == "ConfigMap" && is_among(name, "kubeadm-config kube-proxy cluster-info") {
            let documents = object.json["data"].as_object().into_iter().flat_map(|data| data.values());
            for found in documents.flat_map(|document| NAME_IN_CONFIG.captures_iter(text(document))) {
                let stand_in = if found.get(1).is_some() { "<apiserver>" } else { "<cluster>" };
                self.add_stand_in(found.get(2).map_or("", |name| name.as_str()), stand_in);
            }
        }
        for (_, pointer, stand_in) in CLUSTER_NAMES.iter().filter(|(kind, ..)| *kind == object.kind) {
            self.add_stand_in(object.text(pointer), stand_in);
        }
        if let Some(prefix) = generated_prefix(object) {
            self.add_stand_in(name, &format!("{prefix}*"));
        }
    }

    fn add_stand_in(&mut self, own: &str, stand_in: &str) {
        // A node that is called `server` must not change that word everywhere.
        let is_plain_word = own.len() < 13 && own.chars().all(char::is_alphabetic);
        if is_plain_word || own.len() < 4 || is_among(own, "127.0.0.1 cluster.local control-plane") {
            return;
        }
        self.first_words.extend(own.split(|c: char| !c.is_alphanumeric()).next().map(str::to_owned));
        // A node's own objects may have been noted first, under a generated name.
        if stand_in == NODE || !self.stand_ins.contains_key(own) {
            self.stand_ins.insert(own.into(), stand_in.into());
        }
    }

    fn note_relations(&mut self, object: StoredJson<'a>) {
        let target = &object.json["spec"]["scaleTargetRef"];
        if is_among(&object.kind, "HorizontalPodAutoscaler ScaledObject.keda.sh") {
            let kind =
                ObjectKind::new(text(&target["apiVersion"]), target["kind"].as_str().unwrap_or("Deployment"));
            self.autoscaled.insert(ObjectId::new(kind, object.id.namespace(), text(&target["name"])));
        } else if object.kind == "PersistentVolumeClaim" {
            self.claims_by_volume.insert(object.text("/spec/volumeName").into(), object);
        } else if object.kind == "StorageClass" {
            self.storage_classes.insert(&object.id.name, object);
        } else if selection::is_default_role_or_binding(&object) {
            self.controller_accounts
                .extend(items(&object.json["subjects"]).iter().map(|it| text(&it["name"]).to_owned()));
        } else if let Some((series, number)) = revision(&object) {
            let last = self.last_revisions.entry(series).or_default();
            *last = number.max(*last);
        }
    }

    pub fn storage_class(&self, name: &str) -> Option<&StoredJson<'a>> {
        self.storage_classes.get(name)
    }

    pub fn claim_bound_to(&self, volume: &str) -> Option<&StoredJson<'a>> {
        self.claims_by_volume.get(volume)
    }

    pub fn is_autoscaled(&self, id: &ObjectId) -> bool {
        self.autoscaled.contains(id)
    }

    /// Whether one of Kubernetes' default bindings names this service account.
    pub fn is_controller_account(&self, name: &str) -> bool {
        self.controller_accounts.contains(name)
    }

    pub fn is_old_revision(&self, object: &StoredJson) -> bool {
        revision(object).is_some_and(|(series, number)| self.last_revisions.get(&series) != Some(&number))
    }

    pub fn is_named_after_node(&self, name: &str) -> bool {
        self.replace_own_names(name).contains(NODE)
    }

    pub fn stable_id(&self, object: &StoredJson) -> ObjectId {
        let id = revision(object).map_or(object.id.clone(), |(series, _)| series);
        ObjectId::new(id.kind.clone(), &self.clean_name(id.namespace()), &self.clean_name(&id.name))
    }

    /// The text without credentials, and as it would be in any other cluster; and whether it had a
    /// credential.
    pub fn clean(&self, text: &str) -> (String, bool) {
        if is_short_word(text) {
            return (self.stand_ins.get(text).map_or(text, String::as_str).into(), false);
        }
        let text = noise::mask_certificates(text);
        let redacted = redaction::without_marks(&text).unwrap_or_else(|| secrecy::remove_credentials(&text));
        let general = self.replace_own_names(&redacted);
        (noise::mask_generated_hosts(&noise::mask_generated(&general)).into_owned(), redacted != text)
    }

    /// Cleans a text that is part of an id, a path or a set.
    pub fn clean_name(&self, name: &str) -> String {
        let (name, _) = self.clean(name);
        let is_long = name.len() > LONGEST_NAME || name.contains(char::is_control);
        if is_long { Value::digest(&name).to_string() } else { name }
    }

    /// Replaces whole words only, and the longest name first: `10.0.0.1` is not found in `10.0.0.12`.
    fn replace_own_names(&self, text: &str) -> String {
        let is_separator = |c: char| !c.is_alphanumeric();
        let (mut replaced, mut rest) = (String::with_capacity(text.len()), text);
        while let Some(first) = rest.chars().next() {
            let word = &rest[..rest.find(is_separator).unwrap_or(rest.len()).max(first.len_utf8())];
            let own = self.first_words.contains(word).then(|| {
                let chars = rest.char_indices().chain([(rest.len(), ' ')]).take(LONGEST_NAME + 1);
                let ends = chars.filter(|&(_, c)| is_separator(c)).map(|(end, _)| end).collect_vec();
                ends.into_iter().rev().find_map(|end| self.stand_ins.get_key_value(&rest[..end]))
            });
            let (found, stand_in) = own.flatten().map_or((word, word), |(own, stand_in)| (own, stand_in));
            replaced.push_str(stand_in);
            rest = &rest[found.len()..];
        }
        replaced
    }
}

/// `web-` of `web-x7k2p`.
fn generated_prefix<'a>(object: &'a StoredJson) -> Option<&'a str> {
    let (name, asked) = (&*object.id.name, object.text("/metadata/generateName"));
    if !asked.is_empty() && name.starts_with(asked) && name.len() == asked.len() + 5 {
        return Some(asked);
    }
    let ending = GENERATED_ENDING.captures(name)?.get(1)?;
    // A hash in base 32 has 13 characters, as `configuration` has, and nearly always a digit before its last.
    let is_word = ending.len() == 13 && !ending.as_str()[..12].contains(char::is_numeric);
    let is_chosen = is_word || is_among(ending.as_str(), WORDS_WITHOUT_VOWELS);
    (!is_chosen).then(|| &name[..ending.start()])
}

/// `config-*` and 7 of `config-7`, if it belongs to revision 7 of a static pod. `shard-7` is no revision.
fn revision(object: &StoredJson) -> Option<(ObjectId, u64)> {
    let (series, number) = object.id.name.rsplit_once('-')?;
    let number = number.parse().ok()?;
    let mut names = object.owners().iter().map(|owner| text(&owner["name"])).chain([&*object.id.name]);
    names
        .any(|name| name.starts_with("revision-status-"))
        .then(|| (ObjectId { name: format!("{series}-*").into(), ..object.id.clone() }, number))
}
