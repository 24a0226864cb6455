//! Deadlines, waivers and known problems. Each selects its subjects by a kind and a pattern, as in `service:
//! shop/*`.

use std::fmt;

use itertools::Itertools;
use jiff::civil::Date;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Serialize, Serializer, de};
use strum::VariantArray;

use super::fields::LITERAL;
use super::inventory::topics_where;
use super::is_default;
use super::keyed::{self, ByTopic, Keyed};
use crate::model::pattern::{is_pattern, matches};
use crate::model::thresholds::{KNOWN_FACTOR, KNOWN_MARGIN};
use crate::model::values::Time;
use crate::model::{
    Callee, Cause, Count, DeviationType, Failing, Field, Finding, Key, Kind, ObjectId, Problem, ProblemKind,
    Topic,
};

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Selector {
    pub topic: Topic,
    pub pattern: String,
}

impl Selector {
    pub fn selects_object(&self, id: &ObjectId) -> bool {
        self.selects(Topic::Milestone(id.kind.listed_as()), &id.subject())
    }

    pub fn selects(&self, topic: Topic, subject: &str) -> bool {
        self.topic.covers(topic) && matches(&self.pattern, subject)
    }
}

impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.topic, self.pattern)
    }
}

/// The selectors of one deadline, waiver or known problem. Validation makes sure that there is exactly one.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Selectors(Vec<Selector>);

impl Serialize for Selectors {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|selector| (Self::key(selector.topic), &selector.pattern)))
    }
}

impl ByTopic for Selectors {
    fn key(topic: Topic) -> &'static str {
        topic.kind().map_or(topic.name(), |kind| kind.about().selector)
    }

    fn read<'de, A: de::MapAccess<'de>>(&mut self, topic: Topic, map: &mut A) -> Result<(), A::Error> {
        self.0.extend(map.next_value::<Option<String>>()?.map(|pattern| Selector { topic, pattern }));
        Ok(())
    }

    fn schema(_: Topic, generator: &mut SchemaGenerator) -> Schema {
        generator.subschema_for::<Option<String>>()
    }
}

/// Declares a struct that has a pattern under the key of one of these topics.
macro_rules! selecting {
    ($(#[$about:meta])* struct $name:ident [$topics:expr] { $($(#[$meta:meta])* $field:ident: $type:ty,)* }) => {
        $(#[$about])*
        #[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
        #[serde(deny_unknown_fields, rename_all = "kebab-case")]
        #[schemars(transform = keyed::describe::<Self>)]
        pub(crate) struct $name {
            #[serde(flatten, skip_deserializing)]
            #[schemars(skip)]
            selectors: Selectors,
            $($(#[$meta])* pub $field: $type,)*
        }

        impl Keyed for $name {
            type Field = Selectors;

            fn topics() -> impl Iterator<Item = Topic> {
                $topics
            }

            fn field(&mut self) -> &mut Selectors {
                &mut self.selectors
            }
        }

        impl $name {
            pub fn selector(&self) -> &Selector {
                self.selectors.0.first().expect("a baseline is validated when it is read")
            }

            pub(super) fn validate(&self) -> Result<(), String> {
                let keys = || Self::topics().map(Selectors::key).join(", ");
                if self.selectors.0.len() == 1 { Ok(()) } else { Err(format!("give exactly one of {}", keys())) }
            }
        }
    };
}

selecting! {
    /// A time by which something must have happened.
    struct Deadline [
        topics_where(|kind| kind.is_staged() || (kind.is_object() && kind != Kind::Flag))
            .chain([Topic::Milestone(Kind::Serving), Topic::Stage])
    ] {
        /// Counted from the run's first record.
        by: Time,
    }
}

selecting! {
    /// A deviation that is only info.
    struct Waiver [
        topics_where(|kind| kind != Kind::Serving)
            .chain([Topic::Stage, Topic::Process, Topic::Problems, Topic::Problem(ProblemKind::Apiservice)])
    ] {
        /// Covers only this setting or attribute and the settings within it. By default every field is covered.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        field: Option<String>,
        /// Covers only this type of deviation. By default every type is covered.
        #[serde(default, rename = "type", skip_serializing_if = "Option::is_none")]
        deviation_type: Option<DeviationType>,
        /// Why the deviation is acceptable.
        reason: String,
        /// The last day on which the waiver applies, in UTC.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[schemars(with = "Option<String>", extend("format" = "date"))]
        until: Option<Date>,
    }
}

selecting! {
    /// A problem that healthy runs have.
    struct KnownProblem [
        ProblemKind::VARIANTS
            .iter()
            .filter(|&&kind| kind != ProblemKind::Fatal)
            .map(|&kind| Topic::Problem(kind))
    ] {
        /// A `*` in the name is a part that was masked in the log message, and is no wildcard.
        #[serde(default, skip_serializing_if = "is_default")]
        exact: bool,
        /// What the failed call went to. By default the problem is excused for any callee.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        callee: Option<Callee>,
        /// Whether the webhook failed open or closed. By default both are excused.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        failing: Option<Failing>,
        /// The class of the error. By default the problem is excused for any cause.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        cause: Option<Cause>,
        /// How many times healthy runs log the problem.
        #[serde(default, skip_serializing_if = "Count::is_any")]
        times: Count,
    }
}

impl Waiver {
    /// The narrowest waiver that covers this finding. `None` if no waiver can name the finding's subject.
    pub fn narrowest_for(finding: &Finding, reason: &str, until: Option<Date>) -> Option<Self> {
        let covering = Self::topics().filter(|topic| topic.covers(finding.key.topic));
        let topic = covering.max_by_key(|&topic| (topic == finding.key.topic, topic != Topic::Problems))?;
        let literal = |field: String| if is_pattern(&field) { format!("{LITERAL}{field}") } else { field };
        Some(Self {
            selectors: Selectors(vec![Selector { topic, pattern: finding.subject().to_owned() }]),
            field: finding.field_change().map(|change| literal(change.field.to_string())),
            deviation_type: Some(finding.deviation_type()),
            reason: reason.to_owned(),
            until,
        })
    }

    /// Whether the waiver is limited to one field or one type of deviation.
    pub fn is_narrow(&self) -> bool {
        self.field.is_some() || self.deviation_type.is_some()
    }

    pub fn covers(&self, key: &Key, deviation_type: DeviationType, field: Option<&Field>) -> bool {
        let names_field = |named: &String| {
            let Some(field) = field.map(Field::to_string) else { return false };
            let mut enclosing = field.match_indices(['.', '[']).map(|(end, _)| &field[..end]);
            match named.strip_prefix(LITERAL) {
                Some(literal) => literal == field,
                None => matches(named, &field) || enclosing.any(|outer| matches(named, outer)),
            }
        };
        self.selector().selects(key.topic, &key.subject)
            && self.deviation_type.is_none_or(|own| own == deviation_type)
            && self.field.as_ref().is_none_or(names_field)
    }

    /// Whether the two differ at most in their reasons and dates.
    pub fn is_about_the_same(&self, other: &Self) -> bool {
        (self.selector(), &self.field, self.deviation_type)
            == (other.selector(), &other.field, other.deviation_type)
    }
}

impl KnownProblem {
    /// The entry that excuses this problem. A fatal error cannot be excused.
    pub fn excusing(problem: &Problem) -> Option<Self> {
        let cause = (problem.kind != ProblemKind::Other).then_some(problem.class);
        let selector = Selector { topic: Topic::Problem(problem.kind), pattern: problem.subject.clone() };
        (problem.kind != ProblemKind::Fatal).then(|| Self {
            selectors: Selectors(vec![selector]),
            exact: is_pattern(&problem.subject),
            callee: problem.callee,
            failing: problem.failing,
            cause,
            times: Count::exactly(problem.count),
        })
    }

    /// Whether the two differ at most in `times`.
    pub fn is_about_the_same(&self, other: &Self) -> bool {
        *self == Self { times: self.times, ..other.clone() }
    }

    /// Whether this entry is about the problem, however often the problem was logged.
    pub fn describes(&self, problem: &Problem) -> bool {
        // Stored baselines have the cause `other` for every authentication failure that is not about a
        // certificate.
        let may_be_stored_as_other =
            problem.kind == ProblemKind::Auth && self.callee.is_none() && problem.class != Cause::Certificate;
        let has_cause = |cause| cause == problem.class || (cause == Cause::Other && may_be_stored_as_other);
        self.selector().selects(Topic::Problem(problem.kind), &problem.subject)
            && (!self.exact || self.selector().pattern == problem.subject)
            && self.callee.is_none_or(|callee| Some(callee) == problem.callee)
            && self.failing.is_none_or(|failing| Some(failing) == problem.failing)
            && self.cause.is_none_or(has_cause)
    }

    /// Whether the entry's name has wildcards.
    pub fn is_pattern(&self) -> bool {
        !self.exact && is_pattern(&self.selector().pattern)
    }

    /// Whether the entry is `other: '*'`, which matches every error that no rule recognises.
    pub fn is_catch_all(&self) -> bool {
        let Selector { topic, pattern } = self.selector();
        *topic == Topic::Problem(ProblemKind::Other) && self.is_pattern() && pattern == "*"
    }

    pub fn excuses(&self, problem: &Problem) -> bool {
        self.describes(problem)
            && problem.count
                <= self
                    .times
                    .max
                    .saturating_mul(KNOWN_FACTOR)
                    .max(self.times.max.saturating_add(KNOWN_MARGIN))
    }
}
