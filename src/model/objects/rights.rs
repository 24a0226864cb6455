//! Reads a change to a role or a binding as a change in who may do what.

use itertools::Itertools;

use crate::model::{Expect, Expected, Field, FieldChange, ObjectId, ObjectKind, ObjectSet};

/// A right that some users have gained or lost.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct RightsChange<'a> {
    /// As `ServiceAccount shop/web` or `Group developers`. A role that nothing binds has none.
    pub holders: Vec<&'a str>,
    pub right: Right<'a>,
    pub is_gained: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Right<'a> {
    /// The resource is written as `deployments.apps/scale`, `configmaps named x` or `/healthz`.
    Verbs { verbs: Vec<&'a str>, resource: &'a str },
    /// All that a role allows. It is written as `ClusterRole view`.
    Role(&'a str),
}

impl ObjectKind {
    fn is_binding(&self) -> bool {
        self.is("RoleBinding") || self.is("ClusterRoleBinding")
    }
}

impl Expected {
    fn setting(&self, path: &str) -> impl Iterator<Item = &str> + use<'_> {
        self.fields.get(&Field::Setting(path.into())).into_iter().flat_map(Expect::members)
    }
}

impl ObjectSet {
    /// What a changed field of one of these objects grants or takes away. Most fields do neither.
    pub fn rights_changed_by<'a>(&'a self, id: &ObjectId, change: &'a FieldChange) -> Vec<RightsChange<'a>> {
        let (Field::Setting(path), [lost, gained]) = (&change.field, change.old.lost_and_gained(&change.new))
        else {
            return Vec::new();
        };
        let own = |path| self.objects.get(id).into_iter().flat_map(move |binding| binding.setting(path));
        let rights_change = |(members, is_gained): (Vec<&'a str>, bool)| {
            let (holders, right) = match path.steps().collect_vec()[..] {
                _ if members.is_empty() || change.new == Expect::Varies => return None,
                ["rules", resource] if id.kind.is("Role") || id.kind.is("ClusterRole") => {
                    (self.holders(id), Right::Verbs { verbs: members, resource })
                }
                ["subjects"] if id.kind.is_binding() => (members, Right::Role(own("roleRef").next()?)),
                ["roleRef"] if id.kind.is_binding() => (own("subjects").collect(), Right::Role(members[0])),
                _ => return None,
            };
            Some(RightsChange { holders, right, is_gained })
        };
        [(gained, true), (lost, false)].into_iter().filter_map(rights_change).collect()
    }

    /// The rights that a binding in this set grants. `is_gained` is true for a new binding, and false for one
    /// that is gone.
    pub fn rights_bound_by(&self, id: &ObjectId, is_gained: bool) -> Option<RightsChange<'_>> {
        let binding = self.objects.get(id).filter(|_| id.kind.is_binding())?;
        let (holders, role) = (binding.setting("subjects").collect_vec(), binding.setting("roleRef").next()?);
        (!holders.is_empty()).then_some(RightsChange { holders, right: Right::Role(role), is_gained })
    }

    fn holders(&self, role: &ObjectId) -> Vec<&str> {
        let reference = format!("{} {}", role.kind, role.name);
        // The objects are sorted by kind and namespace, and a Role can be bound only in its own namespace.
        let candidates = ["ClusterRoleBinding", "RoleBinding"].into_iter().flat_map(|kind| {
            let from = self.objects.range(ObjectId::new(kind.into(), role.namespace(), "")..);
            from.take_while(move |(id, _)| {
                id.kind.is(kind) && (role.namespace.is_none() || role.namespace == id.namespace)
            })
        });
        let bindings = candidates.filter(|(_, binding)| binding.setting("roleRef").eq([reference.as_str()]));
        bindings.flat_map(|(_, binding)| binding.setting("subjects")).unique().collect()
    }
}
