//! Who wrote a record, as far as a prefix, a label or a section heading tells.

/// Components whose logs lie beside the apiserver's.
const NEIGHBOURS: [&str; 9] = [
    "scheduler",
    "controller-manager",
    "metrics-server",
    "kube-proxy",
    "kubelet",
    "etcd",
    "coredns",
    "authenticator",
    "audit",
];
/// What follows `kube-apiserver-` in the names of containers that only accompany it.
const COMPANIONS: [&str; 7] = ["audit", "operator", "cert-", "check-", "insecure-", "guard", "proxy"];

#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Origin {
    /// The pod, log stream or host.
    pub instance: String,
    /// The container, unit or category.
    pub component: String,
}

impl Origin {
    pub fn new(instance: &str, component: &str) -> Self {
        Self { instance: instance.to_owned(), component: component.to_owned() }
    }

    pub fn is_empty(&self) -> bool {
        self.instance.is_empty() && self.component.is_empty()
    }

    pub fn is_apiserver(&self) -> bool {
        says_apiserver(&self.component) || (says_apiserver(&self.instance) && !self.is_neighbour())
    }

    pub fn is_neighbour(&self) -> bool {
        says_neighbour(&self.component)
    }

    /// Audit events quote whole objects, which can hold other logs.
    pub fn is_audit(&self) -> bool {
        [&self.instance, &self.component]
            .iter()
            .any(|name| name.contains("apiserver-audit") || name.starts_with("kube-audit"))
    }
}

/// Whether a pod, container, unit or file name is the apiserver's.
pub(crate) fn says_apiserver(name: &str) -> bool {
    let Some((before, after)) = name.split_once("apiserver") else { return false };
    let is_own =
        before.is_empty() || ["kube-", "kube_", "kube", "daemon-"].iter().any(|lead| before.ends_with(lead));
    is_own && !is_companion(after)
}

fn is_companion(after_apiserver: &str) -> bool {
    after_apiserver.strip_prefix('-').is_some_and(|rest| COMPANIONS.iter().any(|name| rest.starts_with(name)))
}

pub(super) fn says_neighbour(name: &str) -> bool {
    match name.split_once("apiserver") {
        Some((_, after)) => is_companion(after),
        None => NEIGHBOURS.iter().any(|neighbour| name.contains(neighbour)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn companions_and_extension_servers_are_not_the_apiserver() {
        for name in
            ["kube-apiserver", "kube-apiserver-cp-1", "apiserver.log", "snap.microk8s.daemon-apiserver"]
        {
            assert!(says_apiserver(name), "{name}");
        }
        for name in
            ["kube-apiserver-audit-0f3a", "calico-apiserver", "kube-apiserver-check-endpoints", "etcd"]
        {
            assert!(!says_apiserver(name), "{name}");
        }
    }
}
