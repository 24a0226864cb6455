//! What is expected of one field.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use super::pattern::{is_pattern, matches};
use crate::kubernetes::{ContainerImage, Image, ImageChange};
use crate::model::{Count, Health, Value};

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum Expect {
    /// Exactly this value. A `*` in the value is no wildcard.
    Is(Value),
    /// A text or a set with `*` and `?` as wildcards.
    Like(Value),
    Range(Count),
    Health(RequiredHealth),
    /// A set that has at least these members.
    Includes(BTreeSet<String>),
    /// The setting is not there.
    Absent,
    /// Anything, since healthy runs differ.
    Varies,
}

/// How well an object must be, from the most to the least.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum RequiredHealth {
    Ready,
    /// The object may want no pods, or be suspended.
    MayIdle,
    /// The object is known to be unwell, and that is accepted.
    MayFail,
}

impl Expect {
    /// The narrowest expectation that admits both. It is associative and commutative.
    pub fn join(self, other: Self) -> Self {
        match (self, other) {
            (a, b) if a == b => a,
            (Self::Range(a), Self::Range(b)) => Self::Range(a.union(b)),
            (Self::Health(a), Self::Health(b)) => Self::Health(a.max(b)),
            (Self::Includes(a), Self::Includes(b)) => Self::Includes(&a & &b),
            (a, b) => match (a.value(), b.value()) {
                (Some(Value::Images(a)), Some(Value::Images(b))) => join_images(a, b),
                _ => Self::Varies,
            },
        }
    }

    /// Whether all that `found` stands for is as expected.
    pub fn admits(&self, found: &Self) -> bool {
        match (self, found.value()) {
            _ if self == found => true,
            (Self::Varies, _) => true,
            (Self::Range(own), _) => matches!(found, Self::Range(found) if own.union(*found) == *own),
            (Self::Health(own), _) => matches!(found, Self::Health(found) if found <= own),
            (Self::Includes(own), _) => matches!(found, Self::Includes(found) if own.is_subset(found)),
            (Self::Is(Value::Images(_)) | Self::Like(Value::Images(_)), Some(_)) => {
                self.image_changes(found).is_empty()
            }
            (Self::Like(Value::Text(pattern)), Some(value)) => matches(pattern, &value.to_string()),
            (Self::Like(patterns), Some(value)) => {
                value.members().all(|member| patterns.members().any(|pattern| matches(pattern, member)))
                    && patterns
                        .members()
                        .all(|pattern| value.members().any(|member| matches(pattern, member)))
            }
            // A person may write 8080 for "8080", as Kubernetes allows in many fields.
            (Self::Is(own), Some(value)) if own.is_scalar() && value.is_scalar() => {
                matches!(found, Self::Is(_)) && own.to_string() == value.to_string()
            }
            _ => false,
        }
    }

    /// A value as a person wrote it, which is a pattern if it has a wildcard.
    pub fn written(value: Value) -> Self {
        if value.members().any(is_pattern) { Self::Like(value) } else { Self::Is(value) }
    }

    pub fn value(&self) -> Option<&Value> {
        if let Self::Is(value) | Self::Like(value) = self { Some(value) } else { None }
    }

    pub fn members(&self) -> impl Iterator<Item = &str> + Clone {
        self.value().into_iter().flat_map(Value::members)
    }

    /// The members that only `self` has, and the members that only `new` has.
    pub fn lost_and_gained<'a>(&'a self, new: &'a Self) -> [Vec<&'a str>; 2] {
        [(self, new), (new, self)].map(|(own, other)| {
            let others: BTreeSet<_> = other.members().collect();
            own.members().filter(|member| !others.contains(member)).collect()
        })
    }

    /// How the expected images became those that were found.
    pub fn image_changes<'a>(&'a self, found: &'a Self) -> Vec<ImageChange<'a>> {
        ImageChange::between(self.members(), found.members(), |old, new| {
            matches(old.repository, new.repository) && matches(old.version, new.version)
        })
    }
}

/// Nightly builds have another tag each time, so a repository's tags may vary while the repositories may not.
/// The containers' names are kept if both sides have the same containers, with the same repositories.
fn join_images(a: &BTreeSet<String>, b: &BTreeSet<String>) -> Expect {
    let joined = [true, false].into_iter().find_map(|by_container| {
        let [a, b] = [a, b].map(|images| references_by_repository(images, by_container));
        a.keys().eq(b.keys()).then_some((a, b))
    });
    let Some((a, b)) = joined else { return Expect::Varies };
    let mut images = Vec::new();
    for (key @ (container, repository), references) in &a {
        let any_tag = format!("{repository}:*");
        let allowed = if *references == b[key] { references.clone() } else { [any_tag.as_str()].into() };
        images.extend(
            allowed
                .iter()
                .map(|image| ContainerImage { container: container.to_string(), image: image.to_string() }),
        );
    }
    Expect::written(Value::images(ContainerImage::written(&images)))
}

/// The key is a container's name, or an empty one, and a repository.
fn references_by_repository(
    images: &BTreeSet<String>,
    by_container: bool,
) -> BTreeMap<(&str, &str), BTreeSet<&str>> {
    let mut references = BTreeMap::<_, BTreeSet<_>>::new();
    for image in images.iter().flat_map(|text| Image::parse(text).per_container()) {
        let container = if by_container { image.containers } else { "" };
        references.entry((container, image.repository)).or_default().insert(image.reference);
    }
    references
}

impl From<Value> for Expect {
    fn from(value: Value) -> Self {
        if let Value::Count(count) = value { Self::Range(Count::exactly(count)) } else { Self::Is(value) }
    }
}

impl From<&Health> for RequiredHealth {
    fn from(health: &Health) -> Self {
        match health {
            Health::Ready => Self::Ready,
            _ if health.has_few_restarts() => Self::Ready,
            Health::Idle => Self::MayIdle,
            _ => Self::MayFail,
        }
    }
}

impl fmt::Display for Expect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Is(value) | Self::Like(value) => value.fmt(f),
            Self::Range(range) => range.fmt(f),
            Self::Health(RequiredHealth::Ready) => f.write_str("ready"),
            Self::Health(RequiredHealth::MayIdle) => f.write_str("idle"),
            Self::Health(RequiredHealth::MayFail) => f.write_str("not ready"),
            Self::Includes(members) => Value::set(members).fmt(f),
            Self::Absent => f.write_str("not set"),
            Self::Varies => f.write_str("different from run to run"),
        }
    }
}
