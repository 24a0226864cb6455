//! Where each expectation of a baseline was written.

use std::sync::Arc;

use hashbrown::HashMap;

use crate::model::{Key, Topic};

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct SourceLine {
    pub file: Arc<str>,
    /// Counted from 1.
    pub line: usize,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Origins {
    /// The file that was named, if the baseline was read from one.
    pub path: Option<String>,
    /// Whether that file extends others.
    pub is_layered: bool,
    /// The line of each subject. The empty subject has the line of the topic's section.
    lines: HashMap<Key, SourceLine>,
}

impl Origins {
    /// Keeps the first line on which a subject is written.
    pub fn note(&mut self, topic: Topic, subject: &str, origin: SourceLine) {
        self.lines.entry(key(topic, subject)).or_insert(origin);
    }

    /// A later layer's line replaces an earlier layer's.
    pub fn overlay(&mut self, later: &Self) {
        self.lines.extend(later.lines.clone());
    }

    pub fn line(&self, topic: Topic, subject: &str) -> Option<&SourceLine> {
        self.lines.get(&key(topic, subject))
    }
}

fn key(topic: Topic, subject: &str) -> Key {
    Key::new(topic.kind().map_or(topic, |kind| Topic::Milestone(kind.family())), subject)
}
