//! Breaking changes, each with what it means for someone who uses the cluster.

use std::collections::HashSet;

use itertools::Itertools;

use super::bullet::{Bullet, bold, by_component, it_or_them};
use crate::kubernetes::{group_of, migration, plugin_purpose, resource_group, successor};
use crate::model::words::and;
use crate::model::{Attribute, Kind, Topic};
use crate::notes::{Difference, Effect};
use crate::render::escape::code;

pub(super) fn bullets(changes: &[&Difference]) -> Vec<Bullet> {
    let has_no_replacement = |change: &&Difference| {
        let has_replacement = !change.still_served.is_empty() || migration(&change.subject).is_some();
        change.effect == Effect::Removed && !change.has_kind(Kind::Admission) && !has_replacement
    };
    let (gone, rest): (Vec<_>, Vec<_>) = changes.iter().copied().partition(has_no_replacement);
    // Where the CRDs of a group are named, the group need not be.
    let named_groups: HashSet<_> = gone
        .iter()
        .filter(|it| it.has_kind(Kind::Definition))
        .map(|it| resource_group(&it.subject))
        .collect();
    let gone =
        gone.iter().copied().filter(|it| !(it.is_api() && named_groups.contains(group_of(&it.subject))));
    let removals = by_component(gone).map(|(component, things)| {
        Bullet::naming(&things, |names| {
            format!(
                "Removed {names} from {}. Whatever uses {} will fail.",
                bold(component),
                it_or_them(things.len())
            )
        })
    });
    // If a version was removed from a whole group, the group's CRDs are not listed one by one.
    let apis: HashSet<_> = rest.iter().filter(|it| it.is_api()).map(|it| &it.subject).collect();
    let is_reported = |change: &&Difference| {
        let left_group =
            |version: &&str| apis.contains(&format!("{}/{version}", resource_group(&change.subject)));
        change.effect == Effect::Altered(Attribute::Versions)
            && change.lost_and_gained()[0].iter().all(left_group)
    };
    removals
        .chain(rest.iter().filter(|change| !is_reported(change)).map(|change| consequence(change)))
        .collect()
}

fn consequence(change: &Difference) -> Bullet {
    let (subject, to) = (code(&change.subject), code(change.to.as_deref().unwrap_or_default()));
    let host = |service: &str| code(&format!("{}.svc", service.rsplit('/').join(".")));
    Bullet::new(match (change.kind, change.effect) {
        (Topic::Milestone(Kind::Admission), _) => plugin(change),
        (Topic::Milestone(Kind::Service), _) => format!(
            "Service {subject} is now {to}. Point what uses {} at {}.",
            host(&change.subject),
            host(change.to.as_deref().unwrap_or_default())
        ),
        (Topic::Milestone(Kind::ServiceCidr), _) => {
            format!(
                "The service range {subject} is now {to}. Update firewall rules and manifests that name cluster IPs."
            )
        }
        (Topic::Address, _) => {
            format!("Service {subject} now has the address {to}. Update whatever has the old one written in.")
        }
        (_, Effect::Altered(Attribute::Scope)) => {
            format!("CRD {subject} now has the scope {to}. Its objects must be made again.")
        }
        (_, Effect::Altered(_)) => {
            let ([lost, _], [_, served]) = (change.lost_and_gained(), change.lists());
            let successor = successor(lost[0], served);
            let lost = and(lost.into_iter().map(code));
            format!("CRD {subject} no longer serves {lost}.{}", move_to(successor))
        }
        _ => match migration(&change.subject) {
            Some(advice) => format!("{subject} is no longer served. {advice}"),
            None => format!(
                "{subject} is no longer served.{}",
                move_to(change.successor.as_deref().or(change.to.as_deref()))
            ),
        },
    })
}

fn move_to(successor: Option<&str>) -> String {
    successor.map(|version| format!(" Move manifests and clients to {}.", code(version))).unwrap_or_default()
}

fn plugin(change: &Difference) -> String {
    let outcome = match (change.effect, plugin_purpose(&change.subject)) {
        (Effect::Added, Some(purpose)) => format!("on: it {purpose}"),
        (Effect::Added, None) => "on, so requests that passed before may be changed or refused".to_owned(),
        (_, Some(purpose)) => format!("off, so nothing {purpose} any more"),
        (_, None) => "off, so what it enforced or filled in no longer is".to_owned(),
    };
    format!("Admission plugin {} is now {outcome}.", code(&change.subject))
}
