//! One line of the notes, and the phrases that lines share. All text here is Markdown already.

use itertools::Itertools;

use crate::model::{Kind, Topic};
use crate::notes::Difference;
use crate::render::escape::{code, markdown};
use crate::words::{self, and};

/// A line names this many things, and folds more away.
pub(super) const NAMED: usize = 3;
const WIDTH: usize = 110;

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

    /// Names the things in its text if they are few, and otherwise counts them and lists them beneath.
    pub fn naming(things: &[&Difference], text: impl FnOnce(&str) -> String) -> Self {
        if things.len() <= NAMED {
            return Self::new(text(&and(listing(things))));
        }
        let counts = by_noun(things).map(|(noun, things)| words::count(things.len(), noun));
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

pub(super) fn them(count: usize) -> &'static str {
    if count == 1 { "it" } else { "them" }
}

pub(super) fn noun(kind: Topic) -> &'static str {
    match kind.kind() {
        Some(Kind::Crd | Kind::Aggregated) => "API",
        Some(Kind::Node) => "node role",
        Some(kind) => kind.noun(),
        None => "fixed IP",
    }
}

fn by_noun<'a>(things: &[&'a Difference]) -> impl Iterator<Item = (&'static str, Vec<&'a Difference>)> {
    let groups = things.iter().copied().into_group_map_by(|thing| noun(thing.kind));
    groups.into_iter().sorted_by_key(|(_, things)| things[0].kind)
}

/// For each kind, a phrase such as ``APIs `a/v1`, `b/v1` ``.
pub(super) fn listing(things: &[&Difference]) -> impl Iterator<Item = String> {
    by_noun(things).map(|(noun, things)| {
        let names = things.iter().map(|thing| &thing.subject).sorted().map(|name| code(name)).join(", ");
        format!("{noun}{} {names}", if things.len() > 1 { "s" } else { "" })
    })
}

/// By name.
pub(super) fn by_component<'a>(
    things: impl IntoIterator<Item = &'a Difference>,
) -> impl Iterator<Item = (&'a str, Vec<&'a Difference>)> {
    let groups = things.into_iter().into_group_map_by(|thing| thing.addon.as_str());
    groups.into_iter().sorted_by_key(|(name, _)| (name.to_lowercase(), *name))
}
