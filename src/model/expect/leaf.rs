//! What is expected of one field.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use super::pattern::{is_pattern, matches};
use crate::kubernetes::{Image, ImageChange};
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
            (Self::Like(Value::Images(_)), Some(_)) => self.image_changes(found).is_empty(),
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
fn join_images(a: &BTreeSet<String>, b: &BTreeSet<String>) -> Expect {
    let [a, b] = [a, b].map(|images| {
        let mut by_repository = BTreeMap::<_, Vec<_>>::new();
        images
            .iter()
            .for_each(|image| by_repository.entry(Image::parse(image).repository).or_default().push(image));
        by_repository
    });
    if !a.keys().eq(b.keys()) {
        return Expect::Varies;
    }
    let joined = a.iter().flat_map(|(repository, images)| match *images == b[repository] {
        true => images.iter().copied().cloned().collect(),
        false => vec![format!("{repository}:*")],
    });
    Expect::written(Value::Images(joined.collect()))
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
