//! Changes to CRDs' schemas. A change that repeats under many paths is listed once.

use itertools::Itertools;

use super::bullet::{Bullet, NAMED, bold, by_component, grouped, literal, or, plural};
use crate::model::Attribute;
use crate::model::words::{self, and};
use crate::notes::{Difference, Effect, FieldEffect, Keyword, SchemaChange};
use crate::render::escape::{code, markdown};

/// A line names this many fields or values, and counts more.
const NAMED_FIELDS: usize = 12;
/// A component with more lines than this has them folded, so that a section fits on a screen.
const MOST_LINES: usize = 5;

/// The lines about schemas for each section.
#[derive(Default)]
pub(super) struct SchemaLines {
    pub breaking: Vec<Bullet>,
    pub added: Vec<Bullet>,
    pub changed: Vec<Bullet>,
}

/// One field of one CRD.
#[derive(Clone, Copy)]
struct FieldPlace<'a> {
    crd: &'a str,
    path: &'a str,
    is_breaking: bool,
    /// The field allows less than it did, but is in the status.
    is_stricter_status: bool,
}

impl<'a> FieldPlace<'a> {
    fn steps(self) -> impl Iterator<Item = &'a str> {
        self.path.rsplit('.')
    }

    /// The last two steps of the path. Fields that share them are taken for one type that is embedded in several
    /// places.
    fn ending(self) -> Vec<&'a str> {
        self.steps().take(2).collect()
    }

    /// A sort key that puts first the path that a user most likely knows: a short one within `spec`.
    fn rank(&self) -> impl Ord + use<> {
        (!self.path.starts_with("spec"), self.path.starts_with("status"), self.steps().count())
    }

    fn name(self) -> String {
        if self.path.is_empty() { "the object".to_owned() } else { literal(self.path) }
    }
}

impl SchemaLines {
    pub fn new(changes: &[Difference]) -> Self {
        let mut lines = Self::default();
        let schemas = changes.iter().filter(|change| change.effect == Effect::Altered(Attribute::Schema));
        for (component, crds) in by_component(schemas) {
            let (unknown, crds): (Vec<_>, Vec<_>) = crds.into_iter().partition(|crd| crd.fields.is_empty());
            let component = bold(component);
            if !unknown.is_empty() {
                let noun = plural("schema", unknown.len());
                lines.changed.push(Bullet::naming(&unknown, |names| {
                    format!("{component} changed the {noun} of {names}.")
                }));
            }
            lines.added.extend(crds.iter().filter_map(|crd| new_fields(&component, crd)));
            let [breaking, others] = sentences(&crds)
                .map(|lines| lines.into_iter().map(|line| format!("{component}: {line}")).collect_vec());
            let summary = |count, what| move || format!("{count} changes to the CRDs of {what}");
            let refuse = summary(breaking.len(), format!("{component} can refuse or drop what was valid."));
            let harmless = summary(others.len(), format!("{component} ask nothing of a user."));
            lines.breaking.extend(Bullet::folded(breaking, MOST_LINES, refuse));
            lines.changed.extend(Bullet::folded(others, NAMED, harmless));
        }
        lines
    }
}

fn place<'a>(crd: &'a Difference, field: &'a SchemaChange) -> FieldPlace<'a> {
    let is_stricter_status = field.effect.allows_less() && !field.is_breaking;
    FieldPlace { crd: &crd.subject, path: &field.path, is_breaking: field.is_breaking, is_stricter_status }
}

fn new_fields(component: &str, crd: &Difference) -> Option<Bullet> {
    let added =
        crd.fields.iter().filter(|field| field.effect == FieldEffect::Added).map(|field| place(crd, field));
    let groups = grouped(added.sorted_by_key(FieldPlace::rank).map(|place| (place.ending(), place)));
    let name = |places: &Vec<FieldPlace<'_>>| match places.len() {
        1 => places[0].name(),
        count => format!("{} (in {count} places)", literal(&common_ending(places))),
    };
    let (names, lead) =
        (groups.values().map(name).collect_vec(), format!("{component}: CRD {}", code(&crd.subject)));
    match names.len() {
        0 => None,
        1 => Some(Bullet::new(format!("{lead} has the new optional field {}.", names[0]))),
        2..=NAMED_FIELDS => Some(Bullet::new(format!("{lead} has the new optional fields {}.", and(names)))),
        count => {
            Some(Bullet::new(format!("{lead} has {count} new optional fields.")).with([names.join(", ")]))
        }
    }
}

/// The longest end that the paths share.
fn common_ending(places: &[FieldPlace<'_>]) -> String {
    let shared =
        |place: &FieldPlace<'_>| place.steps().zip(places[0].steps()).take_while(|(a, b)| a == b).count();
    let length = places.iter().map(shared).min().unwrap_or_default();
    places[0].steps().take(length).collect_vec().into_iter().rev().join(".")
}

/// The sentences about breaking changes, and those about the other changes to existing fields.
fn sentences(crds: &[&Difference]) -> [Vec<String>; 2] {
    let (repeated, rare): (Vec<_>, Vec<_>) =
        similar_changes(crds).into_iter().partition(|(_, places)| places.len() > NAMED);
    let repeated = repeated.iter().map(|(phrase, places)| {
        let crds = places.iter().map(|place| place.crd).unique().collect_vec();
        let sentence = format!(
            "in CRD {}, {} {phrase}. The same holds for {} more fields that end in {}, in {}.",
            code(places[0].crd),
            places[0].name(),
            places.len() - 1,
            literal(&common_ending(places)),
            if crds.len() > NAMED_FIELDS {
                words::count(crds.len(), "CRD")
            } else {
                and(crds.into_iter().map(code))
            }
        );
        (places[0].is_breaking, sentence)
    });
    let rare = rare.iter().flat_map(|(phrase, places)| {
        places.iter().map(move |place| ((place.crd, phrase, place.is_breaking), place))
    });
    let rare = grouped(rare).into_iter().map(|((crd, phrase, is_breaking), places)| {
        (is_breaking, format!("in CRD {}, {} {phrase}.", code(crd), and(places.iter().map(|it| it.name()))))
    });
    let (breaking, others): (Vec<_>, Vec<_>) =
        repeated.chain(rare).partition(|(is_breaking, _)| *is_breaking);
    [breaking, others].map(|lines| lines.into_iter().map(|(_, line)| line).collect())
}

/// Groups the fields that have the same path ending and the same change, with the phrase for that change.
fn similar_changes<'a>(crds: &[&'a Difference]) -> Vec<(String, Vec<FieldPlace<'a>>)> {
    let fields =
        crds.iter().flat_map(|crd| crd.fields.iter().map(move |field| (place(crd, field), &field.effect)));
    let fields =
        fields.filter(|(_, effect)| **effect != FieldEffect::Added).sorted_by_key(|(place, _)| place.rank());
    let by_field = grouped(
        fields.map(|(place, effect)| ((place.crd, place.path, effect.allows_less()), (place, effect))),
    );
    let groups = grouped(by_field.values().map(|effects| {
        let (place, phrases) = (effects[0].0, effects.iter().map(|(_, effect)| phrase(effect)).unique());
        ((place.ending(), and(phrases)), place)
    }));
    let group = |((_, phrase), mut places): ((_, String), Vec<FieldPlace<'a>>)| {
        // A status often holds a copy of the spec, which adds nothing to a breaking change.
        let first = places[0];
        places.retain(|place| place.is_breaking == first.is_breaking);
        (
            if first.is_stricter_status {
                format!("{phrase}, which only concerns the controller")
            } else {
                phrase
            },
            places,
        )
    };
    groups.into_iter().map(group).collect()
}

/// Describes a change, in words that suit one field as well as several.
fn phrase(effect: &FieldEffect) -> String {
    match effect {
        FieldEffect::Added => "may now be set".to_owned(),
        FieldEffect::Removed => "can no longer be set".to_owned(),
        FieldEffect::Required => "must now be set".to_owned(),
        FieldEffect::Optional => "may now be left out".to_owned(),
        FieldEffect::Retyped { from, to } => {
            format!("must now be of type {}, not {}", markdown(to), markdown(from))
        }
        FieldEffect::LostValues { values } => format!("can no longer be {}", any_of(values)),
        FieldEffect::GainedValues { values } => format!("may now also be {}", any_of(values)),
        FieldEffect::Narrowed { keyword, to } => narrowed(*keyword, to.as_deref()),
        FieldEffect::Widened { keyword } => format!("may now {}", widened(*keyword)),
        FieldEffect::Default { to: Some(to) } => format!("will now default to {}", literal(to)),
        FieldEffect::Default { to: None } => "will no longer get a default".to_owned(),
        FieldEffect::Merging { is_atomic: true } => {
            "will now be replaced whole by server-side apply".to_owned()
        }
        FieldEffect::Merging { is_atomic: false } => "will now be merged by server-side apply".to_owned(),
    }
}

/// As `` `a`, `b` or `c` ``.
fn any_of(values: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let values = values.into_iter().map(|value| literal(value.as_ref())).collect_vec();
    match values.len() {
        ..=NAMED_FIELDS => or(&values),
        count => format!("one of {count} values, such as {}", values[0]),
    }
}

fn narrowed(keyword: Keyword, value: Option<&str>) -> String {
    let to = value.unwrap_or_default();
    let size = |limit, noun| {
        format!("have at {limit} {} {}", markdown(to), plural(noun, if to == "1" { 1 } else { 2 }))
    };
    let rule = match keyword {
        Keyword::Nullable => return "can no longer be null".to_owned(),
        Keyword::AdditionalProperties | Keyword::PreserveUnknownFields => {
            return "will now lose any field that the schema does not list".to_owned();
        }
        Keyword::MinLength | Keyword::MinItems | Keyword::MinProperties if to == "1" => {
            return "can no longer be empty".to_owned();
        }
        Keyword::Enum => format!("be {}", any_of(to.split(", "))),
        Keyword::Minimum => format!("be at least {}", markdown(to)),
        Keyword::Maximum => format!("be at most {}", markdown(to)),
        Keyword::ExclusiveMinimum => format!("be more than {}", markdown(to)),
        Keyword::ExclusiveMaximum => format!("be less than {}", markdown(to)),
        Keyword::MultipleOf => format!("be a multiple of {}", markdown(to)),
        Keyword::MinLength => size("least", "character"),
        Keyword::MaxLength => size("most", "character"),
        Keyword::MinItems => size("least", "item"),
        Keyword::MaxItems => size("most", "item"),
        Keyword::MinProperties => size("least", "key"),
        Keyword::MaxProperties => size("most", "key"),
        Keyword::Pattern => format!("match {}", literal(to)),
        Keyword::Format => format!("be a valid {}", literal(to)),
        Keyword::ListType => "be unique, with no item twice".to_owned(),
        Keyword::ListMapKeys => format!("be unique by {}", and(to.split(", ").map(literal))),
        Keyword::EmbeddedResource => "be a Kubernetes object, with an `apiVersion` and a `kind`".to_owned(),
        Keyword::Validations => format!("pass the rule “{}”", markdown(&to.split_whitespace().join(" "))),
        Keyword::AnyOf if value.is_some() => format!("have {}", any_of(to.split(", "))),
        Keyword::OneOf if value.is_some() => {
            format!("have exactly one of {}", and(to.split(", ").map(literal)))
        }
        Keyword::AnyOf | Keyword::OneOf | Keyword::AllOf | Keyword::Not | Keyword::Type => {
            format!("meet a stricter condition (see {} in the schema)", code(keyword.into()))
        }
    };
    format!("must now {rule}")
}

fn widened(keyword: Keyword) -> &'static str {
    match keyword {
        Keyword::Type => "be of more types",
        Keyword::Nullable => "be null",
        Keyword::Minimum | Keyword::ExclusiveMinimum => "be smaller",
        Keyword::Maximum | Keyword::ExclusiveMaximum => "be larger",
        Keyword::MinLength | Keyword::MinItems | Keyword::MinProperties => "be shorter",
        Keyword::MaxLength | Keyword::MaxItems | Keyword::MaxProperties => "be longer",
        Keyword::AdditionalProperties | Keyword::PreserveUnknownFields => {
            "hold fields that the schema does not list"
        }
        Keyword::ListType | Keyword::ListMapKeys => "hold items that counted as duplicates",
        _ => "take more values",
    }
}
