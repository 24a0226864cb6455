//! One line of the notes, and the phrases that lines share. All text here is Markdown already.

use std::hash::Hash;

use indexmap::IndexMap;
use itertools::Itertools;

use crate::model::words::and;
use crate::model::{Kind, ObjectId};
use crate::notes::Difference;
use crate::render::escape::{code, markdown};

/// A line names at most this many objects. More are counted, and listed in the details.
pub(super) const NAMED: usize = 3;
const WIDTH: usize = 110;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Bullet {
    text: String,
    details: Vec<String>,
}

impl Bullet {
    pub fn new(text: impl ToString) -> Self {
        Self { text: text.to_string(), details: Vec::new() }
    }

    pub fn with(self, details: impl IntoIterator<Item = String>) -> Self {
        Self { details: details.into_iter().collect(), ..self }
    }

    /// One bullet for each line if there are at most `most`, and otherwise one summary with the lines as its
    /// details.
    pub fn folded(lines: Vec<String>, most: usize, summary: impl FnOnce() -> String) -> Vec<Self> {
        if lines.len() > most {
            vec![Self::new(summary()).with(lines)]
        } else {
            lines.iter().map(Self::new).collect()
        }
    }

    /// A bullet that names the subjects if they are few, and otherwise counts them and lists them in its details.
    pub fn naming(things: &[&Difference], text: impl FnOnce(&str) -> String) -> Self {
        if things.len() <= NAMED {
            return Self::new(text(&and(listing(things))));
        }
        let counts =
            by_noun(things).map(|(noun, things)| format!("{} {}", things.len(), plural(&noun, things.len())));
        Self::new(text(&and(counts))).with(listing(things).map(|line| capital(&line)))
    }

    pub fn render(&self, is_unfolded: bool) -> String {
        let options = textwrap::Options::new(WIDTH)
            .initial_indent("  - ")
            .subsequent_indent("    ")
            .break_words(false)
            .word_splitter(textwrap::WordSplitter::NoHyphenation);
        let details = self.details.iter().map(|detail| textwrap::fill(detail, &options)).join("\n");
        match (details.is_empty(), is_unfolded) {
            (true, _) => format!("- {}\n", self.text),
            (false, true) => format!("- {}\n{details}\n", self.text),
            (false, false) => {
                format!("- {}\n  <details><summary>Details</summary>\n\n{details}\n  </details>\n", self.text)
            }
        }
    }
}

pub(super) fn capital(text: &str) -> String {
    let mut characters = text.chars();
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect()
}

pub(super) fn bold(name: &str) -> String {
    format!("**{}**", markdown(name))
}

pub(super) fn it_or_them(count: usize) -> &'static str {
    if count == 1 { "it" } else { "them" }
}

pub(super) fn plural(noun: &str, count: usize) -> String {
    match noun.strip_suffix('y') {
        _ if count == 1 => noun.to_owned(),
        Some(stem) if !stem.ends_with(['a', 'e']) => format!("{stem}ies"),
        _ if noun.ends_with('s') => format!("{noun}es"),
        _ => format!("{noun}s"),
    }
}

/// `a, b or c`.
pub(super) fn or(items: &[String]) -> String {
    match items {
        [rest @ .., last] if !rest.is_empty() => format!("{} or {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

/// Formats a value or a pattern as Markdown code, escaped so that nothing in it can end the code span.
pub(super) fn literal(text: &str) -> String {
    let is_safe = |c: char| c.is_ascii_graphic() && !"`<>&@".contains(c);
    match text {
        "" => "an empty value".to_owned(),
        _ if text.chars().all(is_safe) && !text.contains("](") && !text.contains("://") => {
            format!("`{text}`")
        }
        _ => code(text),
    }
}

/// Groups values by key. Keys and values both keep their order.
pub(super) fn grouped<K: Hash + Eq, V>(pairs: impl IntoIterator<Item = (K, V)>) -> IndexMap<K, Vec<V>> {
    let mut groups = IndexMap::<K, Vec<V>>::new();
    pairs.into_iter().for_each(|(key, value)| groups.entry(key).or_default().push(value));
    groups
}

/// The object's kind, without the API group of a custom kind.
fn kind_name(id: &ObjectId) -> String {
    markdown(id.kind.to_string().split('.').next().unwrap_or_default())
}

/// The noun and the name, as `Deployment` and `shop/web`. The noun is escaped for Markdown, and the name is not.
pub(super) fn noun_and_name(thing: &Difference) -> (String, String) {
    let noun = match (&thing.object, thing.kind.kind()) {
        (Some(id), _) if !id.kind.is_derived() && !thing.has_kind(Kind::Definition) => {
            return (kind_name(id), id.path());
        }
        (_, Some(Kind::Crd | Kind::Aggregated)) => "API",
        (_, Some(Kind::Node)) => "node role",
        (_, Some(kind)) => kind.noun(),
        (_, None) => "fixed IP",
    };
    (noun.to_owned(), thing.subject.clone())
}

/// As ``Deployment `shop/web` ``.
pub(super) fn named(thing: &Difference) -> String {
    let (noun, name) = noun_and_name(thing);
    format!("{noun} {}", code(&name))
}

fn by_noun(things: &[&Difference]) -> impl Iterator<Item = (String, Vec<String>)> {
    grouped(things.iter().sorted_by_key(|thing| thing.kind).map(|thing| noun_and_name(thing))).into_iter()
}

/// For each kind, a phrase such as ``APIs `a/v1`, `b/v1` ``.
pub(super) fn listing(things: &[&Difference]) -> impl Iterator<Item = String> {
    by_noun(things).map(|(noun, names)| {
        format!("{} {}", plural(&noun, names.len()), names.iter().sorted().map(|name| code(name)).join(", "))
    })
}

/// Groups the differences by component, sorted by the component's name.
pub(super) fn by_component<'a>(
    things: impl IntoIterator<Item = &'a Difference>,
) -> impl Iterator<Item = (&'a str, Vec<&'a Difference>)> {
    let groups = things.into_iter().into_group_map_by(|thing| thing.addon.as_str());
    groups.into_iter().sorted_by_cached_key(|(name, _)| (name.to_lowercase(), *name))
}
