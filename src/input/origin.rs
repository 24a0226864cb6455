//! Which pod or container wrote a record, as far as a prefix, a label or a section heading tells.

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
/// What follows `apiserver-` in the names of pods and containers that only accompany it.
const COMPANIONS: [&str; 9] = [
    "operator",
    "watcher",
    "cert-syncer",
    "cert-regeneration",
    "check-endpoints",
    "insecure-readyz",
    "startup-monitor",
    "guard",
    "proxy",
];
/// What precedes `apiserver` in the names of servers that are built from the same library.
const EXTENSIONS: [&str; 5] = ["openshift-", "oauth-", "calico-", "tigera-", "metrics-"];

#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Origin {
    /// Where an export names it.
    pub cluster: String,
    /// The pod, log stream or host.
    pub instance: String,
    /// The container, unit or category.
    pub component: String,
}

impl Origin {
    pub fn new(instance: &str, component: &str) -> Self {
        Self { instance: instance.to_owned(), component: component.to_owned(), ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.cluster.is_empty() && self.instance.is_empty() && self.component.is_empty()
    }

    /// Where both a pod and a container are named, the container decides.
    pub fn naming(&self) -> Naming {
        if self.names_container() {
            return Naming::of_container(&self.instance, &self.component);
        }
        Naming::of_pod_or_file(if self.instance.is_empty() { &self.component } else { &self.instance })
    }

    /// A name that stands alone may be a pod's or a file's.
    pub fn names_container(&self) -> bool {
        !self.instance.is_empty() && !self.component.is_empty() && self.instance != self.component
    }

    pub fn is_apiserver(&self) -> bool {
        self.naming() == Naming::Apiserver
    }

    pub fn is_neighbour(&self) -> bool {
        says_neighbour(&self.component)
    }

    /// Audit events quote whole objects, which can hold other logs.
    pub fn is_audit(&self) -> bool {
        !self.is_apiserver() && (says_audit(&self.instance) || says_audit(&self.component))
    }
}

/// What a name says about whose log it is.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Naming {
    Apiserver,
    /// A companion or an extension server, which may quote the apiserver or log in its words.
    Lookalike,
    #[default]
    Other,
}

impl Naming {
    /// A container's or unit's name must be the apiserver's exactly.
    pub fn of_container(pod: &str, container: &str) -> Self {
        let name = container.rsplit('/').next().unwrap_or(container).trim_end_matches(".service");
        // Docker's name is `k8s_<container>_<pod>_…`.
        let name = name.strip_prefix("k8s_").and_then(|rest| rest.split('_').next()).unwrap_or(name);
        match name {
            // Any application may call its container so, and then the pod's name decides.
            "apiserver" => Self::of_pod_or_file(pod),
            "kube-apiserver" | "kube_apiserver" => Self::Apiserver,
            _ if name.ends_with(".daemon-apiserver") => Self::Apiserver,
            _ if is_lookalike(name) => Self::Lookalike,
            _ => Self::Other,
        }
    }

    /// A pod's or a file's name may have more after the apiserver's, as in `kube-apiserver-node1`.
    pub fn of_pod_or_file(name: &str) -> Self {
        let Some((before, _)) = name.split_once("apiserver") else { return Self::Other };
        let is_own = before.is_empty()
            || ["kube-", "kube_", "kube", "daemon-"].iter().any(|lead| before.ends_with(lead));
        if is_lookalike(name) {
            Self::Lookalike
        } else if is_own {
            Self::Apiserver
        } else {
            Self::Other
        }
    }
}

fn is_lookalike(name: &str) -> bool {
    let Some((before, after)) = name.rsplit_once("apiserver") else { return false };
    let is_companion = |rest: &str| COMPANIONS.iter().any(|companion| rest.starts_with(companion));
    after.strip_prefix('-').is_some_and(is_companion)
        || EXTENSIONS.iter().any(|lead| before.ends_with(lead))
        || says_audit(name)
}

/// EKS adds an id in hexadecimal to its audit streams. Any other word there is part of a node's name.
fn says_audit(name: &str) -> bool {
    let is_id = |id: &str| id.bytes().all(|byte| byte.is_ascii_hexdigit());
    let after = name.split_once("apiserver-audit").and_then(|(_, after)| after.split('.').next());
    name.starts_with("kube-audit") || after.is_some_and(|after| is_id(after.trim_start_matches('-')))
}

pub(super) fn says_neighbour(name: &str) -> bool {
    if name.contains("apiserver") {
        is_lookalike(name)
    } else {
        NEIGHBOURS.iter().any(|neighbour| name.contains(neighbour))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pods_name_may_go_on_but_not_as_a_companions_does() {
        for (name, expected) in [
            ("kube-apiserver-cp-1", Naming::Apiserver),
            ("kube-apiserver-audit-cp-1", Naming::Apiserver),
            ("kube-apiserver-cert-node", Naming::Apiserver),
            ("apiserver.log", Naming::Apiserver),
            ("kube-apiserver-audit-0f3a", Naming::Lookalike),
            ("kube-apiserver-audit.log", Naming::Lookalike),
            ("kube-apiserver-operator-5d7c", Naming::Lookalike),
            ("apiserver-watcher-m0", Naming::Lookalike),
            ("openshift-apiserver", Naming::Lookalike),
            ("wardle-apiserver", Naming::Other),
            ("etcd", Naming::Other),
        ] {
            assert_eq!(Naming::of_pod_or_file(name), expected, "{name}");
        }
    }

    #[test]
    fn a_containers_name_is_exact_and_outranks_its_pods() {
        for (pod, container, expected) in [
            ("kube-apiserver-proxy-1", "kube-apiserver", Naming::Apiserver),
            ("cp-1", "snap.microk8s.daemon-apiserver.service", Naming::Apiserver),
            ("cp-1", "/k8s_kube-apiserver_kube-apiserver-cp-1_kube-system_0f3a_0", Naming::Apiserver),
            ("kube-apiserver-cp-1", "kube-apiserver-cert-syncer", Naming::Lookalike),
            ("calico-apiserver-5d7c", "apiserver", Naming::Lookalike),
            ("kube-apiserver-cp-1", "kube-apiserver-sidecar", Naming::Other),
            ("shop-api-5d7c", "apiserver", Naming::Other),
            ("apiserver-5d7c", "apiserver", Naming::Apiserver),
            ("kube-apiserver-cp-1", "setup", Naming::Other),
        ] {
            assert_eq!(Origin::new(pod, container).naming(), expected, "{container}");
        }
    }
}
