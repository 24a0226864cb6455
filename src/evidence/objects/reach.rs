//! Which resources and namespaces some dumps cover. No dump says what was asked for, so it is told from
//! the answers.

use std::collections::BTreeSet;

use super::read::resource::{Id, Resource};
use crate::model::Reach;

/// Every cluster has these, and nobody asks for them but by asking for all.
const IDLE_NAMESPACES: [&str; 2] = ["kube-node-lease", "kube-public"];

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Form {
    /// One object, as bundles keep them in a file each.
    #[default]
    Alone,
    List,
}

/// One answer of the apiserver.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Listing {
    pub form: Form,
    pub resources: BTreeSet<Resource>,
    /// The namespaces that its objects are in.
    pub namespaces: BTreeSet<String>,
    /// The Namespace objects in it.
    pub declared: BTreeSet<String>,
    /// The resources that its pods belong to.
    pub pod_owners: BTreeSet<Resource>,
}

impl Listing {
    pub(super) fn note(&mut self, id: &Id) {
        self.resources.insert(id.resource);
        match id.resource {
            Resource::Namespace => _ = self.declared.insert(id.name.clone()),
            _ if id.namespace.is_empty() || self.namespaces.contains(&id.namespace) => {}
            _ => _ = self.namespaces.insert(id.namespace.clone()),
        }
    }

    /// A list of mixed kinds does not say which it asked for. But if it has workloads with their pods,
    /// any other workload would have shown by its pods.
    fn answers_for(&self, resource: Resource) -> bool {
        let keeps_pods =
            matches!(resource, Resource::Deployment | Resource::DaemonSet | Resource::StatefulSet);
        let has_all_pods = !self.pod_owners.is_disjoint(&self.resources);
        self.resources.contains(&resource)
            || (keeps_pods && has_all_pods && !self.pod_owners.contains(&resource))
    }
}

/// Where the dumps would show an object of this resource.
pub(crate) fn of(resource: Resource, listings: &[&Listing]) -> Vec<Reach> {
    let own = || listings.iter().filter(|listing| listing.answers_for(resource));
    if own().next().is_none() {
        return Vec::new();
    }
    if !resource.is_namespaced() || own().any(|listing| listing.namespaces.len() > 1) {
        return vec![Reach::ALL];
    }
    if resource == Resource::Revision {
        return vec![Reach::Only(own().flat_map(|listing| listing.namespaces.clone()).collect())];
    }
    // From here on, it was asked for namespace by namespace.
    let visited = visited(listings);
    if went_everywhere(listings, &visited) {
        return vec![Reach::ALL];
    }
    let lists = listings.iter().filter(|listing| listing.form == Form::List);
    let existing: BTreeSet<_> = lists.flat_map(|listing| listing.declared.clone()).collect();
    // Nothing is in a namespace that does not exist.
    let absent = is_all(&existing).then_some(Reach::AllBut(existing));
    absent.into_iter().chain([Reach::Only(visited)]).collect()
}

fn visited(listings: &[&Listing]) -> BTreeSet<String> {
    let is_incidental = |resource: &Resource| matches!(resource, Resource::Event | Resource::Revision);
    let single =
        listings.iter().filter(|it| it.namespaces.len() <= 1 && !it.resources.iter().all(is_incidental));
    let names = single
        .flat_map(|it| it.namespaces.iter().chain(it.declared.iter().filter(|_| it.form == Form::Alone)));
    names.cloned().collect()
}

fn is_all(namespaces: &BTreeSet<String>) -> bool {
    IDLE_NAMESPACES.iter().any(|idle| namespaces.contains(*idle))
}

/// An empty list does not name its namespace, so the idle ones show only as lists without services.
/// must-gather has such lists too, but it names each namespace that it visits.
fn went_everywhere(listings: &[&Listing], visited: &BTreeSet<String>) -> bool {
    if listings.iter().any(|listing| listing.form == Form::Alone && !listing.declared.is_empty()) {
        return is_all(visited);
    }
    let is_serviceless =
        |listing: &&&Listing| listing.resources.contains(&Resource::Service) && listing.namespaces.is_empty();
    listings.iter().filter(is_serviceless).count() >= IDLE_NAMESPACES.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// One answer, with an object in each namespace.
    fn listing(form: Form, resource: Resource, namespaces: &[&str]) -> Listing {
        let mut listing = Listing { form, resources: [resource].into(), ..Listing::default() };
        namespaces.iter().for_each(|namespace| listing.note(&Id::new(resource, namespace, namespace)));
        listing
    }

    fn services(namespaces: &[&str]) -> Listing {
        listing(Form::List, Resource::Service, namespaces)
    }

    fn covers(listings: &[Listing], resource: Resource, namespace: &str) -> bool {
        of(resource, &Vec::from_iter(listings)).iter().any(|reach| reach.covers(namespace))
    }

    #[test]
    fn a_list_of_several_namespaces_covers_all_for_its_own_resource() {
        assert!(covers(&[services(&["a", "b"])], Resource::Service, "gone"));
        assert!(!covers(&[services(&["a", "b"])], Resource::StatefulSet, "a"));
    }

    #[test]
    fn lists_by_namespace_cover_all_only_with_the_idle_ones() {
        let mut listings =
            vec![services(&["kube-system"]), services(&["kube-system"]), services(&["default"])];
        assert!(
            covers(&listings, Resource::Service, "default") && !covers(&listings, Resource::Service, "app")
        );
        listings.extend([services(&[]), services(&[])]);
        assert!(covers(&listings, Resource::Service, "app"));
    }

    #[test]
    fn a_bundle_covers_the_namespaces_that_it_names() {
        let visit = |name| listing(Form::Alone, Resource::Namespace, &[name]);
        let mut listings = vec![visit("dns"), visit("etcd"), services(&[]), services(&[])];
        assert!(covers(&listings, Resource::Service, "dns") && !covers(&listings, Resource::Service, "app"));
        listings.push(visit("kube-public"));
        assert!(covers(&listings, Resource::Service, "app"));
    }

    #[test]
    fn a_namespace_that_does_not_exist_is_known_to_be_empty() {
        let listings =
            [listing(Form::List, Resource::Namespace, &["a", "b", "kube-public"]), services(&["a"])];
        assert!(covers(&listings, Resource::Service, "gone") && !covers(&listings, Resource::Service, "b"));
    }
}
