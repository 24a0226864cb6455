//! The name that people use for what an API group or a service belongs to, derived from that name alone.

use std::fmt;
use std::iter::successors;
use std::sync::LazyLock;

use hashbrown::HashMap;
use itertools::Itertools;

use super::is_among;

/// Each suffix of an API group and each beginning of a name, with its component's name.
static KNOWN: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
    let entries = include_str!("components.txt").lines().filter(|line| !line.starts_with('#'));
    entries
        .filter_map(|line| line.split_once(": "))
        .flat_map(|(name, signs)| signs.split(' ').map(move |sign| (sign, name)))
        .collect()
});
/// Namespaces that are named for a purpose, and so say nothing of what is in them.
const SHARED_NAMESPACES: &str = "addons apps auth common config core data database databases default infra \
    infrastructure k8s kube kube-public openstack operators platform prod production services shared staging \
    system tools";
/// Words for a part of a product.
const PARTS: &str = "admin admission agent api app backend cache controller db exporter frontend grpc headless \
    http int internal manager metrics operator proxy ro rw server service svc ui web webhook worker";
/// Words in domains and names that any product may use. `kb.io` is Kubebuilder's default domain for webhooks.
const GENERIC: &str = "amazonaws api apps config configuration core crd extensions internal k8s kb kube \
    kubernetes mutating operator sigs svc validating webhook x-k8s";
/// Databases and queues, which are often installed as a part of another product.
const STORES: &str = "mariadb memcached mongodb mysql postgres postgresql rabbitmq redis valkey";
/// A shorter name is inside too many unrelated ones.
const SHORTEST_RELATED: usize = 4;

/// Something that is installed as a whole, by the name that a person would use.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Component(String);

impl Component {
    /// The component named by a label or a release's name, unless that is a word such as `config`.
    pub fn from_label(name: &str) -> Option<Self> {
        Self::known(name).or_else(|| (!is_among(name, GENERIC)).then(|| Self::exactly(name)))
    }

    pub fn exactly(name: &str) -> Self {
        Self(name.to_owned())
    }

    /// The well-known product or vendor that has this API group or domain.
    pub fn known_domain(group: &str) -> Option<Self> {
        let suffixes = successors(Some(group), |suffix| Some(suffix.split_once('.')?.1));
        Self::first_known(suffixes.filter(|suffix| suffix.contains('.')))
    }

    pub fn for_group(group: &str) -> Self {
        // `billing.acme.com` is billing, and `acme.io` and `config.acme.io` are acme.
        let mut labels = group.rsplit_once('.').map_or(group, |(labels, _)| labels).split('.');
        let own_label = labels.find(|label| !is_among(label, GENERIC));
        Self::known_domain(group).unwrap_or_else(|| Self::exactly(own_label.unwrap_or(group)))
    }

    /// Also for a workload, or anything else that is named `namespace/name`.
    pub fn for_service(service: &str) -> Self {
        let (namespace, name) = service.split_once('/').unwrap_or(("default", service));
        Self::in_namespace(namespace, name)
    }

    pub fn in_namespace(namespace: &str, name: &str) -> Self {
        // `rabbitmq-keystone` is Keystone's.
        let client =
            name.split_once('-').filter(|(store, _)| is_among(store, STORES)).map(|(_, client)| client);
        let known = [Some(namespace), client, Some(name)].into_iter().flatten().find_map(Self::known);
        let product = match namespace.trim_end_matches("-system") {
            shared if is_among(shared, SHARED_NAMESPACES) => stem(name),
            own => own.to_owned(),
        };
        let whole_name =
            || if is_among(name, GENERIC) { format!("{namespace}/{name}") } else { name.to_owned() };
        known.or_else(|| Self::from_label(&product)).unwrap_or_else(|| Self(whole_name()))
    }

    /// The name of the API group that this product shares with its siblings.
    pub fn family(&self) -> Option<Self> {
        self.0.starts_with("Argo ").then(|| Self::exactly("Argo"))
    }

    /// The product in a service's own name, if that differs from its namespace's: `ledger` of `billing/ledger-api`.
    pub fn within_namespace(service: &str) -> Option<Self> {
        let (namespace, name) = service.split_once('/')?;
        let (product, whole) = (Self(stem(name)), Self::for_service(service));
        let is_part = [PARTS, STORES, GENERIC].iter().any(|words| is_among(product.name(), words));
        // An operator's namespace, as in `billing-system`, is its own.
        let is_hidden = whole.name() == namespace && Self::known(namespace).is_none();
        (is_hidden && !is_part && !product.is_related(&whole)).then_some(product)
    }

    fn known(name: &str) -> Option<Self> {
        let beginnings = successors(Some(name), |beginning| Some(beginning.rsplit_once('-')?.0));
        // Many products have a name that begins with `kubernetes-`.
        Self::first_known(beginnings.filter(|&beginning| beginning != "kubernetes" || beginning == name))
    }

    fn first_known<'a>(mut signs: impl Iterator<Item = &'a str>) -> Option<Self> {
        signs.find_map(|sign| KNOWN.get(sign)).map(|name| Self::exactly(name))
    }

    pub fn name(&self) -> &str {
        &self.0
    }

    /// Whether the names are the same or one is within the other, as `billing` and `billing-operator`.
    pub fn is_related(&self, other: &Self) -> bool {
        let within = |part: &str, whole: &str| part.len() >= SHORTEST_RELATED && whole.contains(part);
        self == other || within(&self.0, &other.0) || within(&other.0, &self.0)
    }

    /// The first three components that are unrelated, and how many more there are.
    pub fn first_few(components: impl IntoIterator<Item = Self>) -> (Vec<Self>, usize) {
        const NAMED: usize = 3;
        let (mut named, mut more) = (Vec::<Self>::new(), 0);
        for component in components.into_iter().unique() {
            match named.iter().any(|other| other.is_related(&component)) {
                true => {}
                false if named.len() < NAMED => named.push(component),
                false => more += 1,
            }
        }
        (named, more)
    }
}

impl fmt::Display for Component {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// A service's name without what says which part of the product it is: `glance` of `glance-api`.
fn stem(name: &str) -> String {
    let mut words = name.split('-');
    let first = words.next().unwrap_or(name);
    let is_in_product_name = |word: &&str| {
        !is_among(first, STORES) && !is_among(word, PARTS) && word.chars().all(|c| c.is_ascii_alphabetic())
    };
    words
        .next()
        .filter(is_in_product_name)
        .map_or_else(|| first.to_owned(), |second| format!("{first}-{second}"))
}

/// A name for several components together.
pub(crate) fn title(components: impl IntoIterator<Item = Component>) -> String {
    match Component::first_few(components) {
        (named, 0) => named.iter().join(", "),
        (named, more) => format!("{} and {more} more", named.iter().join(", ")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn known_components_have_their_proper_names() {
        assert_eq!(Component::for_group("acme.cert-manager.io").name(), "cert-manager");
        for (service, name) in [
            ("kube-system/hubble-peer", "Cilium"),
            ("kubernetes-dashboard/web", "Kubernetes Dashboard"),
            ("argocd/argocd-redis", "Argo CD"),
            ("sso/keycloak-http", "Keycloak"),
            ("openstack/rabbitmq-keystone", "Keystone"),
            ("openstack/rabbitmq-messaging-topology-operator-webhook", "RabbitMQ"),
        ] {
            assert_eq!(Component::for_service(service).name(), name);
        }
    }

    #[test]
    fn a_namespace_named_for_a_purpose_does_not_name_what_is_in_it() {
        for (service, name) in [
            ("openstack/manila-api", "manila"),
            ("openstack/memcached-metrics", "memcached"),
            ("auth-system/authentik-server", "authentik"),
            ("default/debug-shell", "debug-shell"),
            ("billing/redis", "billing"),
        ] {
            assert_eq!(Component::for_service(service).name(), name);
        }
    }

    #[test]
    fn a_word_that_any_product_may_use_names_none() {
        for (group, name) in [
            ("config.acme.io", "acme"),
            ("k8s.nginx.org", "nginx"),
            ("crd.k8s.amazonaws.com", "AWS VPC CNI"),
            ("amazonaws.com", "AWS"),
            ("config.openshift.io", "OpenShift"),
            ("jobset.x-k8s.io", "jobset"),
            ("kb.io", "kb.io"),
        ] {
            assert_eq!(Component::for_group(group).name(), name);
        }
        assert_eq!(Component::for_service("kube-system/config-api").name(), "config-api");
        assert_eq!(Component::for_service("config/ledger").name(), "ledger");
    }

    #[test]
    fn an_in_house_operator_has_one_name() {
        let parts = [
            Component::for_group("billing.acme.com"),
            Component::for_service("billing-operator-system/webhook"),
        ];
        assert_eq!(title(parts), "billing");
    }
}
