//! Which component each thing belongs to, and which things are one install.

use std::cmp::Reverse;

use hashbrown::HashMap;
use itertools::Itertools;

use super::pattern::Wildcard;
use super::thresholds::{LONG_WAIT, STAGE_GAP};
use super::{Field, FieldPath, Kind, Milestone, Object, ObjectId, ObjectKind, Run};
use crate::kubernetes::{Component, last_part};

/// The component of all that belongs to no add-on.
pub(crate) const KUBERNETES: &str = "Kubernetes";

/// Finds a thing's component: by the baseline's `components`, by labels, or else by the thing's own name.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Components {
    /// By subject.
    named: HashMap<String, Component>,
    /// By the name that would be derived.
    aliases: HashMap<Component, Component>,
    /// The names that a baseline's `components` gives, which override all others. The longest pattern is first.
    own: Vec<(Wildcard, Component)>,
}

impl Components {
    /// Learns names from the runs' namespaces, labels and webhooks.
    pub fn from_runs<'a>(runs: impl IntoIterator<Item = &'a Run>) -> Self {
        let (derived, mut components) = (Self::default(), Self::default());
        for run in runs {
            let services = run.milestones_of(Kind::Service).collect_vec();
            let installs = services.chunk_by(|a, b| derived.is_one_install(a, b));
            components.split_namespaces(
                installs.map(|install| install.iter().map(|service| service.subject.as_str())),
            );
            components.read_labels(run);
            components.name_webhooks(run);
        }
        components
    }

    /// Names objects for their Helm release or their labels.
    fn read_labels(&mut self, run: &Run) {
        self.name_objects(run.all_objects().filter_map(|object| {
            let name =
                object.labels.release.as_deref().map(last_part).or(object.labels.part_of.as_deref())?;
            Some((&object.id, Component::from_label(name)?))
        }));
    }

    /// A webhook with no label and no well-known domain belongs to the component whose service it calls. Its
    /// own name is often a generator's default, as `vaccount.kb.io` in `validating-webhook-configuration`.
    fn name_webhooks(&mut self, run: &Run) {
        use ObjectKind::{MutatingWebhookConfiguration, ValidatingWebhookConfiguration};
        let is_configuration = |it: &&Object| {
            matches!(it.id.kind, MutatingWebhookConfiguration | ValidatingWebhookConfiguration)
        };
        for configuration in run.settings.iter().filter(is_configuration) {
            for (webhook, service) in called_services(configuration) {
                let component = match Component::known_domain(webhook) {
                    Some(_) => self.derived(Kind::Webhook, webhook),
                    None => self.derived(Kind::Service, &service),
                };
                let Some(component) = component else { continue };
                self.named.entry(configuration.id.subject()).or_insert(component.clone());
                self.named.entry(webhook.to_owned()).or_insert(component);
            }
        }
    }

    /// Says which component some objects belong to, and extends that to their neighbours. For example, if every
    /// workload in the namespace `sso` is Keycloak's, so is everything else that would be called `sso`.
    pub fn name_objects<'a>(&mut self, objects: impl Iterator<Item = (&'a ObjectId, Component)>) {
        let objects = objects.collect_vec();
        let suggested = objects
            .iter()
            .filter(|(id, _)| id.kind.is_derived())
            .filter_map(|(id, component)| Some((id.kind.listed_as().addon(&id.subject())?, component)));
        for (derived, components) in suggested.into_group_map() {
            if let Ok(&component) = components.iter().all_equal_value() {
                self.aliases.insert(derived, component.clone());
            }
        }
        objects.into_iter().for_each(|(id, component)| self.name(&id.subject(), component));
    }

    /// Says which component a subject belongs to. It replaces an earlier name.
    pub fn name(&mut self, subject: &str, component: Component) {
        self.named.insert(subject.to_owned(), component);
    }

    /// Gives the team's own name to every subject, or API group, that matches.
    pub fn name_own(&mut self, name: &str, patterns: &[String]) {
        self.own.extend(patterns.iter().map(|pattern| (Wildcard::new(pattern), Component::exactly(name))));
        self.own.sort_by_key(|(pattern, _)| Reverse(pattern.len()));
    }

    /// Names services for themselves where separate installs put different products into one namespace.
    pub fn split_namespaces<'a>(&mut self, installs: impl Iterator<Item = impl Iterator<Item = &'a str>>) {
        let installs = installs.map(Vec::from_iter).collect_vec();
        self.name_shared_groups(installs.iter().flatten().map(|service| Component::for_service(service)));
        let products = installs.into_iter().enumerate().flat_map(|(install, services)| {
            services
                .into_iter()
                .filter_map(move |service| Some((install, service, Component::within_namespace(service)?)))
        });
        for products in
            products.into_group_map_by(|(_, service, _)| Component::for_service(service)).into_values()
        {
            let (first_install, _, first_product) = &products[0];
            if products
                .iter()
                .any(|(install, _, product)| install != first_install && !product.is_related(first_product))
            {
                for (_, service, product) in products {
                    self.name(service, product);
                }
            }
        }
    }

    /// Argo CD and Argo Rollouts share `argoproj.io`. Where only one of them is installed, the group is its own.
    fn name_shared_groups(&mut self, installed: impl Iterator<Item = Component>) {
        for (family, products) in installed.filter_map(|it| Some((it.family()?, it))).into_group_map() {
            if let Ok(product) = products.into_iter().all_equal_value() {
                self.aliases.insert(family, product);
            }
        }
    }

    /// `None` for what is Kubernetes' own.
    pub fn component_of(&self, kind: Kind, subject: &str) -> Option<Component> {
        let fits = |pattern: &Wildcard| {
            pattern.matches(subject) || kind.group(subject).is_some_and(|group| pattern.matches(group))
        };
        let own = self.own.iter().find(|(pattern, _)| fits(pattern));
        own.map(|(_, component)| component.clone()).or_else(|| self.derived(kind, subject))
    }

    /// With [`KUBERNETES`] for what is its own.
    pub fn name_of(&self, kind: Kind, subject: &str) -> String {
        self.component_of(kind, subject)
            .map_or_else(|| KUBERNETES.to_owned(), |component| component.to_string())
    }

    /// The name under which a baseline or a report lists an object.
    pub fn heading(&self, id: &ObjectId) -> String {
        self.name_of(id.kind.listed_as(), &id.subject())
    }

    /// The component without regard to the baseline's `components`.
    pub fn derived(&self, kind: Kind, subject: &str) -> Option<Component> {
        let by_name =
            || kind.addon(subject).map(|derived| self.aliases.get(&derived).cloned().unwrap_or(derived));
        // Kubernetes makes `default/kubernetes` itself, but that service is one of the core services.
        let is_core_service = |named: &&Component| kind == Kind::Service && named.to_string() == KUBERNETES;
        self.named.get(subject).filter(|named| !is_core_service(named)).cloned().or_else(by_name)
    }

    /// Whether a milestone continues the install of the one before it.
    pub fn is_one_install(&self, earlier: &Milestone, later: &Milestone) -> bool {
        let gap = later.at.saturating_sub(earlier.at);
        let component = |milestone: &Milestone| self.component_of(milestone.kind, &milestone.subject);
        let is_related = || component(earlier).zip(component(later)).is_some_and(|(a, b)| a.is_related(&b));
        gap < STAGE_GAP || (gap <= LONG_WAIT && is_related())
    }
}

/// Each webhook's name, and the add-on's service that it calls as `namespace/name`.
fn called_services(configuration: &Object) -> impl Iterator<Item = (&str, String)> {
    let called = configuration.fields.iter().filter_map(|(field, namespace)| {
        let Field::Setting(path) = field else { return None };
        let ("webhooks", webhook, "clientConfig", "service", "namespace") = path.steps().collect_tuple()?
        else {
            return None;
        };
        let name =
            FieldPath::from("webhooks").item(webhook).field("clientConfig").field("service").field("name");
        Some((webhook, format!("{namespace}/{}", configuration.fields.get(&Field::Setting(name))?)))
    });
    // An aggregated API is reached through the apiserver's own service.
    called.filter(|(_, service)| service != "default/kubernetes")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(installs: &[&[&str]]) -> String {
        let mut components = Components::default();
        components.split_namespaces(installs.iter().map(|install| install.iter().copied()));
        installs
            .concat()
            .iter()
            .filter_map(|service| components.component_of(Kind::Service, service))
            .join(" ")
    }

    #[test]
    fn a_namespace_that_gets_several_products_is_named_by_its_services() {
        assert_eq!(
            names(&[&["acme/payments-api", "acme/payments-db"], &["acme/search"]]),
            "payments payments search"
        );
    }

    #[test]
    fn a_shared_group_goes_with_the_only_product_that_uses_it() {
        let group = |services: &[&str]| {
            let mut components = Components::default();
            components.split_namespaces([services.iter().copied()].into_iter());
            components.name_of(Kind::Crd, "argoproj.io/v1alpha1")
        };
        assert_eq!(group(&["argocd/server"]), "Argo CD");
        assert_eq!(group(&["argocd/server", "argo-rollouts/metrics"]), "Argo");
    }

    #[test]
    fn one_product_keeps_the_name_of_its_namespace() {
        assert_eq!(names(&[&["shop/cart", "shop/checkout"]]), "shop shop");
        assert_eq!(names(&[&["shop/redis"], &["shop/storefront"], &["shop/api"]]), "shop shop shop");
        assert_eq!(names(&[&["billing-system/ledger"], &["billing-system/invoices"]]), "billing billing");
    }
}
