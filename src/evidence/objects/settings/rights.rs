//! Reads the rules of roles, webhooks and network policies as what they allow, in any order or grouping.

use std::collections::{BTreeMap, BTreeSet};

use itertools::{Itertools, iproduct};
use serde_json::Value as Json;

use super::fields::FieldReader;
use super::{items, scalar, text};
use crate::model::{FieldPath, Value};

/// A rule that would spell out more rights than this is compared as a whole.
const MOST_RIGHTS: usize = 20_000;

impl FieldReader<'_> {
    /// The verbs at `rules[deployments.apps/scale]`, `rules[configmaps named x]` or `rules[/healthz]`.
    pub fn read_rules(&mut self, path: &FieldPath, rules: &Json) {
        self.read_grants(path, items(rules), "verbs", |rule| {
            items(&rule["resourceNames"]).iter().map(|name| format!(" named {}", text(name))).collect()
        });
    }

    /// The operations at `rules[pods]`, or with a version or a scope at `rules[pods v1 Namespaced]`.
    pub fn read_webhook_rules(&mut self, path: &FieldPath, rules: &[Json]) {
        let unless_any =
            |json| if matches!(text(json), "" | "*") { String::new() } else { format!(" {}", text(json)) };
        self.read_grants(path, rules, "operations", |rule| {
            items(&rule["apiVersions"])
                .iter()
                .map(|version| unless_any(version) + &unless_any(&rule["scope"]))
                .collect()
        });
    }

    fn read_grants<'a>(
        &mut self,
        path: &FieldPath,
        rules: &'a [Json],
        verbs: &str,
        limits: impl Fn(&'a Json) -> Vec<String>,
    ) {
        let mut rights = BTreeMap::<String, BTreeSet<String>>::new();
        for rule in rules {
            let [groups, resources, urls, verbs] =
                ["apiGroups", "resources", "nonResourceURLs", verbs].map(|list| items(&rule[list]));
            let limits = limits(rule).into_iter().pad_using(1, |_| String::new()).collect_vec();
            let sizes = [groups.len(), resources.len() + urls.len(), limits.len(), verbs.len()];
            if sizes.into_iter().fold(1, |product: usize, size| product.saturating_mul(size.max(1)))
                > MOST_RIGHTS
            {
                let digest = Value::digest(&self.cluster.clean(&rule.to_string()).0);
                rights.entry("very many resources".into()).or_default().insert(digest.to_string());
                continue;
            }
            let verbs = verbs.iter().map(|verb| self.cluster.clean_name(text(verb))).collect_vec();
            let resources = iproduct!(groups, resources, &limits)
                .map(|(group, resource, limit)| resource_name(text(group), text(resource)) + limit);
            for subject in resources.chain(urls.iter().map(|url| text(url).into())) {
                let words = subject.split(' ').map(|word| self.cluster.clean_name(word)).join(" ");
                rights.entry(words).or_default().extend(verbs.iter().cloned());
            }
        }
        for (subject, verbs) in rights {
            self.insert(path.item(&subject), Value::Set(verbs));
        }
    }

    /// The peers at `ingress[TCP 8080]`, `egress[UDP 5000-5100]` or `ingress[any port]`.
    pub fn read_network_rules(&mut self, path: &FieldPath, rules: &[Json]) {
        let mut allowed = BTreeMap::<String, BTreeSet<String>>::new();
        for rule in rules {
            let peers = items(&rule["from"]).iter().chain(items(&rule["to"])).map(|peer| self.one_line(peer));
            let mut peers = peers.pad_using(1, |_| "anywhere".into()).collect_vec();
            let ports = items(&rule["ports"]);
            if peers.len() * ports.len() > MOST_RIGHTS {
                peers = vec![Value::digest(&peers.iter().sorted().join("\n")).to_string()];
            }
            for port in ports.iter().map(port_name).pad_using(1, |_| "any port".into()) {
                allowed.entry(self.cluster.clean_name(&port)).or_default().extend(peers.iter().cloned());
            }
        }
        for (port, peers) in allowed {
            self.insert(path.item(&port), Value::Set(peers));
        }
    }

    /// As `ClusterRole view`.
    pub fn read_role_ref(&mut self, path: &FieldPath, role: &Json) {
        let [kind, name] = ["kind", "name"].map(|field| self.cluster.clean_name(text(&role[field])));
        self.insert(path.clone(), Value::text(&format!("{kind} {name}")));
    }

    /// As `ServiceAccount shop/web` and `Group developers`.
    pub fn read_subjects(&mut self, path: &FieldPath, subjects: &Json) {
        let subjects = items(subjects).iter().map(|subject| {
            let [kind, name] = ["kind", "name"].map(|field| self.cluster.clean_name(text(&subject[field])));
            if kind != "ServiceAccount" {
                return format!("{kind} {name}");
            }
            let namespace = subject["namespace"].as_str().unwrap_or(self.object.id.namespace());
            format!("{kind} {}/{name}", self.cluster.clean_name(namespace))
        });
        let subjects: BTreeSet<_> = subjects.collect();
        if !subjects.is_empty() {
            self.insert(path.clone(), Value::Set(subjects));
        }
    }
}

fn port_name(port: &Json) -> String {
    let range = ["port", "endPort"].iter().filter_map(|end| scalar(&port[end])).join("-");
    format!(
        "{} {}",
        port["protocol"].as_str().unwrap_or("TCP"),
        if range.is_empty() { "any port" } else { &range }
    )
}

/// As `kubectl auth can-i` takes it: `deployments.apps/scale`.
fn resource_name(group: &str, resource: &str) -> String {
    match resource.split_once('/') {
        _ if group.is_empty() => resource.into(),
        Some((resource, subresource)) => format!("{resource}.{group}/{subresource}"),
        None => format!("{resource}.{group}"),
    }
}
