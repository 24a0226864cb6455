//! Finds the line on which each key and entry of a baseline is written.

use std::sync::Arc;

use hashbrown::HashMap;
use strum::VariantArray;

use super::outline::{Child, Outline};
use crate::baseline::format::document::Document;
use crate::baseline::format::origins::{Origins, SourceLine};
use crate::model::{Kind, ObjectId, ProblemKind, Topic};

pub(super) struct LineIndex {
    file: Arc<str>,
    root: Option<Outline>,
    line_starts: Vec<usize>,
}

impl LineIndex {
    pub fn parse(file: &str, text: &str) -> Self {
        let line_starts =
            std::iter::once(0).chain(memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1)).collect();
        Self { file: file.into(), root: Outline::parse(text), line_starts }
    }

    fn line(&self, child: &Child) -> usize {
        self.line_starts.partition_point(|&start| start <= child.start())
    }

    fn section(&self, key: &str) -> Option<&Child> {
        self.root.as_ref()?.get(key)
    }

    /// The line of a top-level key, or of an item in its list.
    pub fn line_of_key(&self, key: &str, index: Option<usize>) -> Option<usize> {
        let section = self.section(key)?;
        Some(self.line(index.and_then(|index| section.value.children.get(index)).unwrap_or(section)))
    }

    /// The first duplicate key or `<<` key, with its line and an error message. serde would silently drop or
    /// misread both.
    pub fn unreadable_key(&self) -> Option<(usize, String)> {
        self.unreadable_key_in(self.root.as_ref()?)
    }

    fn unreadable_key_in(&self, node: &Outline) -> Option<(usize, String)> {
        let mut lines = HashMap::new();
        node.children.iter().find_map(|child| {
            let line = self.line(child);
            let cause = child.key.as_ref().and_then(|key| match lines.insert(&key.text, line) {
                _ if key.text == "<<" => {
                    Some("YAML's merge key `<<` is not read; write its keys out".to_owned())
                }
                first => first
                    .map(|first| format!("`{}` is on line {first} too; merge the two into one", key.text)),
            });
            cause.map(|cause| (line, cause)).or_else(|| self.unreadable_key_in(&child.value))
        })
    }

    /// The line of each expectation. `document` must be what this text parses to.
    pub fn origins(&self, document: &Document) -> Origins {
        let mut origins = Origins::default();
        let mut note = |topic: Topic, subject: &str, child: &Child| {
            origins.note(topic, subject, SourceLine { file: self.file.clone(), line: self.line(child) });
        };
        let within = |key: &str| self.section(key).into_iter().flat_map(|section| &section.value.children);

        let sections = [
            ("kubernetes", Topic::Milestone(Kind::Version)),
            ("service-cidrs", Topic::Milestone(Kind::ServiceCidr)),
            ("admission", Topic::Milestone(Kind::Admission)),
            ("restarts", Topic::Process),
            ("feature-gates", Topic::Gates),
            ("evidence", Topic::Evidence),
            ("stages", Topic::Stage),
        ];
        let problems = ProblemKind::VARIANTS.iter().map(|&kind| ("known-problems", Topic::Problem(kind)));
        for (key, topic) in sections.into_iter().chain(problems) {
            self.section(key).into_iter().for_each(|section| note(topic, "", section));
        }
        for (written, stage) in within("stages").zip(&document.stages) {
            note(Topic::Stage, &stage.name, written);
            entries(&written.value)
                .for_each(|(kind, entry)| note(Topic::Milestone(kind), name(entry), entry));
        }
        for (kind, object) in within("objects").flat_map(|component| entries(&component.value)) {
            note(Topic::Milestone(kind), name(object), object);
        }
        for object in within("settings").flat_map(|component| &component.value.children) {
            let id = ObjectId::parse(Kind::Object, name(object));
            note(Topic::Milestone(id.kind.listed_as()), &id.subject(), object);
        }
        for plugin in within("admission").flat_map(|chain| &chain.value.children) {
            note(Topic::Milestone(Kind::Admission), name(plugin), plugin);
        }
        within("addresses").for_each(|address| note(Topic::Address, name(address), address));
        for (written, known) in within("known-problems").zip(&document.known_problems) {
            note(known.selector().topic, &known.selector().pattern, written);
        }
        for (written, deadline) in within("deadlines").zip(&document.deadlines) {
            note(Topic::Deadline, &deadline.selector().to_string(), written);
        }
        origins
    }
}

/// The entries of a map such as `{crds: [...], services: [...]}`, each with its kind.
fn entries(lists: &Outline) -> impl Iterator<Item = (Kind, &Child)> {
    Kind::VARIANTS.iter().flat_map(|&kind| {
        let list = kind.about().list.and_then(|list| lists.get(list.key));
        list.into_iter().flat_map(|list| &list.value.children).map(move |entry| (kind, entry))
    })
}

/// A map entry's key, or a list item's text.
fn name(child: &Child) -> &str {
    &child.key.as_ref().unwrap_or(&child.value).text
}
