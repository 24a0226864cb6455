//! What a change to a role or a binding lets its holders do, given the role's other rules.

use itertools::Itertools;

use super::access::Access;
use crate::model::{
    Expect, Expected, Field, FieldChange, FieldPath, ObjectId, ObjectKind, ObjectSet, Right, RightsChange,
};

/// When a role is given to someone, its rights on these are named too.
const SENSITIVE: &str = "*.* * secrets pods/exec nodes/proxy serviceaccounts/token \
    clusterroles.rbac.authorization.k8s.io clusterrolebindings.rbac.authorization.k8s.io";

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Grant {
    /// As `ServiceAccount shop/web`. A role that nothing binds has none.
    pub holders: Vec<String>,
    pub state: GrantState,
    pub what: Granted,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum GrantState {
    Gained,
    Lost,
    /// A broader rule is gone, and a new rule still allows this part of it.
    Kept,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Granted {
    /// As `ClusterRole view`.
    Role(String),
    Verbs {
        verbs: Vec<String>,
        resource: String,
    },
}

impl Grant {
    pub fn access(&self) -> Access {
        if self.state == GrantState::Gained { Access::Wider } else { Access::Narrower }
    }
}

/// The rights that a changed field gives or takes away. A verb that another rule of the role allows on both sides
/// is left out.
pub(super) fn for_field_change(
    [old, new]: &[ObjectSet; 2],
    id: &ObjectId,
    change: &FieldChange,
) -> Vec<Grant> {
    let grants = |RightsChange { holders, right, is_gained }: RightsChange<'_>| {
        let (verbs, resource) = match right {
            Right::Role(role) => return role_grants(new, id, &holders, role, is_gained),
            Right::Verbs { verbs, resource } => (verbs, resource),
        };
        let allowing =
            |side: &ObjectSet, verb| side.objects.get(id).map(|role| rules_allowing(role, resource, verb));
        let state = |verb| {
            let [before, after] = [old, new].map(|side| allowing(side, verb).unwrap_or_default());
            match is_gained {
                false => after.is_empty().then_some(GrantState::Lost),
                true if before.is_empty() => Some(GrantState::Gained),
                true => {
                    let stays = before.iter().any(|rule| rule != resource && after.contains(rule));
                    (!stays).then_some(GrantState::Kept)
                }
            }
        };
        let by_state =
            verbs.into_iter().filter_map(|verb| Some((state(verb)?, verb.to_owned()))).into_group_map();
        let grant = |(state, verbs)| Grant {
            holders: owned(&holders),
            state,
            what: Granted::Verbs { verbs, resource: resource.to_owned() },
        };
        by_state.into_iter().sorted().map(grant).collect()
    };
    new.rights_changed_by(id, change).into_iter().flat_map(grants).collect()
}

/// The rights that an added or removed binding gives or takes away. `side` is the side that has the binding.
pub(super) fn for_binding(side: &ObjectSet, id: &ObjectId, is_added: bool) -> Vec<Grant> {
    match side.rights_bound_by(id, is_added) {
        Some(RightsChange { holders, right: Right::Role(role), .. }) => {
            role_grants(side, id, &holders, role, is_added)
        }
        _ => Vec::new(),
    }
}

fn role_grants(
    side: &ObjectSet,
    binding: &ObjectId,
    holders: &[&str],
    role: &str,
    is_gained: bool,
) -> Vec<Grant> {
    let (kind, name) = role.split_once(' ').unwrap_or_default();
    let id =
        ObjectId::new(ObjectKind::from(kind), if kind == "Role" { binding.namespace() } else { "" }, name);
    let rules = side.objects.get(&id).filter(|_| is_gained);
    let sensitive = SENSITIVE.split(' ').filter_map(|resource| {
        let verbs = rule(rules?, resource)?.members().map(str::to_owned).collect();
        Some(Granted::Verbs { verbs, resource: resource.to_owned() })
    });
    let state = if is_gained { GrantState::Gained } else { GrantState::Lost };
    let granted = [Granted::Role(role.to_owned())].into_iter().chain(sensitive);
    granted.map(|what| Grant { holders: owned(holders), state, what }).collect()
}

fn rule<'a>(role: &'a Expected, resource: &str) -> Option<&'a Expect> {
    role.fields.get(&Field::Setting(FieldPath::from("rules").item(resource)))
}

/// The resources of the role's rules that allow this verb. For `secrets named tls`, those can be itself,
/// `secrets`, `*` and `*.*`.
fn rules_allowing(role: &Expected, resource: &str, verb: &str) -> Vec<String> {
    let unnamed = resource.split(" named ").next().unwrap_or(resource);
    let group = unnamed.split('/').next().and_then(|it| it.split_once('.')).map(|(_, group)| group);
    let wildcards = [group.map_or("*".to_owned(), |group| format!("*.{group}")), "*.*".to_owned()];
    let is_url = resource.starts_with('/');
    let candidates =
        [resource, unnamed].map(str::to_owned).into_iter().chain(wildcards.into_iter().filter(|_| !is_url));
    let allows = |verbs: &Expect| verbs.members().any(|own| own == verb || own == "*");
    candidates.filter(|resource| rule(role, resource).is_some_and(allows)).collect()
}

fn owned(texts: &[&str]) -> Vec<String> {
    texts.iter().map(|&text| text.to_owned()).collect()
}
