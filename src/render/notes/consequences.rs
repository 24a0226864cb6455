//! Breaking changes, each with what it means for someone who uses the cluster.

use itertools::Itertools;

use super::bullet::{Bullet, NAMED, bold, by_component, them};
use crate::kubernetes::{group_of, migration, plugin_purpose, resource_group, successor};
use crate::model::{Attribute, Kind, Topic};
use crate::notes::{Difference, Effect, FieldEffect, SchemaChange};
use crate::render::escape::{code, markdown};
use crate::words::and;

pub(super) fn bullets(changes: &[&Difference]) -> Vec<Bullet> {
    let is_gone_for_good = |change: &&Difference| {
        let has_way_on = !change.still_served.is_empty() || migration(&change.subject).is_some();
        change.effect == Effect::Removed && !change.is_of(Kind::Admission) && !has_way_on
    };
    let (gone, rest): (Vec<_>, Vec<_>) = changes.iter().copied().partition(is_gone_for_good);
    // Where the CRDs of a group are named, the group need not be.
    let is_named = |group: &str| {
        gone.iter().any(|it| it.is_of(Kind::Definition) && resource_group(&it.subject) == group)
    };
    let gone = gone.iter().copied().filter(|it| !(it.is_api() && is_named(group_of(&it.subject))));
    let removals = by_component(gone).map(|(component, things)| {
        Bullet::naming(&things, |names| {
            format!(
                "Removed {names} from {}. Whatever uses {} will fail.",
                bold(component),
                them(things.len())
            )
        })
    });
    // Nor need each CRD be, where a version left the whole group.
    let is_told = |change: &&Difference| {
        let left_group = |version: &&str| {
            rest.iter().any(|api| {
                api.is_api() && api.subject == format!("{}/{version}", resource_group(&change.subject))
            })
        };
        change.effect == Effect::Altered(Attribute::Versions)
            && change.lost_and_gained()[0].iter().all(left_group)
    };
    removals.chain(rest.iter().filter(|change| !is_told(change)).map(|change| consequence(change))).collect()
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
        (_, Effect::Altered(Attribute::Schema)) => return fields(change, true),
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

/// Those changes of a schema that are breaking, or those that are not.
pub(super) fn fields(change: &Difference, are_breaking: bool) -> Bullet {
    let phrases =
        change.fields.iter().filter(|field| field.is_breaking() == are_breaking).map(field).collect_vec();
    let whose = format!("In CRD {} of {}", code(&change.subject), bold(&change.addon));
    let outcome = if are_breaking { " Update the manifests that this affects." } else { "" };
    if phrases.len() <= NAMED {
        return Bullet::new(format!("{whose}, {}.{outcome}", and(phrases)));
    }
    Bullet::new(format!("{whose}, {} and {} more fields changed.{outcome}", phrases[0], phrases.len() - 1))
        .with(phrases.into_iter().skip(1))
}

fn field(SchemaChange { path, effect }: &SchemaChange) -> String {
    let what = match effect {
        FieldEffect::Added => "is new".to_owned(),
        FieldEffect::Removed => "is removed".to_owned(),
        FieldEffect::Required => "is now required".to_owned(),
        FieldEffect::Optional => "is now optional".to_owned(),
        FieldEffect::Retyped { from, to } => {
            format!("is now of type {}, not {}", markdown(to), markdown(from))
        }
        FieldEffect::LostValues { values } => {
            format!("no longer allows {}", values.iter().map(|value| code(value)).join(" or "))
        }
        FieldEffect::Narrowed { keyword, to: Some(to) } if to.len() <= 40 => {
            format!("now has {} {}", code(keyword), code(to))
        }
        FieldEffect::Narrowed { keyword, .. } => format!("allows less by its {}", code(keyword)),
        FieldEffect::Widened { keyword } => format!("allows more by its {}", code(keyword)),
        FieldEffect::Default { to: Some(to) } => format!("now defaults to {}", code(to)),
        FieldEffect::Default { to: None } => "no longer has a default".to_owned(),
    };
    format!("{} {what}", if path.is_empty() { "the object".to_owned() } else { code(path) })
}
