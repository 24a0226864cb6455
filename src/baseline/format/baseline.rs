//! A baseline that is known to be valid.

use std::borrow::Cow;
use std::ops::Deref;
use std::sync::Arc;
use std::time::Duration;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Deserializer, Serialize, de};

use super::document::Document;
use super::origins::{Origins, SourceLine};
use crate::evidence::Redactor;
use crate::model::{Key, Run, Topic};

/// What a bring-up should look like.
#[derive(Debug, Clone, Serialize)]
#[serde(transparent)]
pub struct Baseline {
    /// Shared with the file that it was read from, if that extends nothing.
    document: Arc<Document>,
    /// The `redact` patterns, compiled.
    #[serde(skip)]
    redactor: Option<Redactor>,
    #[serde(skip)]
    pub(crate) origins: Arc<Origins>,
    /// Notes on the parts of its layers that have no effect.
    #[serde(skip)]
    pub(crate) remarks: Vec<String>,
}

/// Two baselines that mean the same are equal, wherever they were written.
impl PartialEq for Baseline {
    fn eq(&self, other: &Self) -> bool {
        self.document == other.document
    }
}

impl Baseline {
    /// A copy with a change applied. Reports still point to the lines of the original file.
    pub(crate) fn changed(&self, change: impl FnOnce(&mut Document)) -> Self {
        let mut document = Document::clone(self);
        change(&mut document);
        Self { origins: self.origins.clone(), remarks: self.remarks.clone(), ..document.into() }
    }

    /// `None` if the baseline has no `redact` patterns.
    pub(crate) fn redactor(&self) -> Option<&Redactor> {
        self.redactor.as_ref()
    }

    pub(crate) fn redacted<'a>(&self, run: &'a Run) -> Cow<'a, Run> {
        let mut run = Cow::Borrowed(run);
        if let Some(redactor) = &self.redactor {
            redactor.hide_in_run(run.to_mut());
        }
        run
    }

    /// The caller has made sure that the document is valid.
    pub(in crate::baseline) fn from_shared(document: Arc<Document>) -> Self {
        let redactor = Redactor::new(document.redact.iter());
        Self { document, redactor, origins: Arc::default(), remarks: Vec::new() }
    }

    /// Validates a baseline that extends no other. An error has the top-level key at fault, the index in that
    /// key's list, and a message.
    pub(crate) fn new(document: Arc<Document>) -> Result<Self, (&'static str, Option<usize>, String)> {
        document.validate()?;
        if !document.extends.is_empty() {
            let cause = "only a file can extend another; read it with `Baseline::from_path`";
            return Err(("extends", None, cause.to_owned()));
        }
        document.ensure_has_stages().map_err(|cause| ("stages", None, cause))?;
        Ok(Self::from_shared(document))
    }

    pub(crate) fn path(&self) -> Option<&str> {
        self.origins.path.as_deref()
    }

    /// The baseline's line for the first of these keys that has one, or else the line of their section or
    /// stage.
    pub(crate) fn origin<'k>(
        &self,
        mut keys: impl Iterator<Item = &'k Key> + Clone,
        stage: Option<usize>,
    ) -> Option<&SourceLine> {
        let section = keys.clone().next().filter(|key| key.topic != Topic::Stage);
        keys.find_map(|key| self.origins.line(key.topic, &key.subject))
            .or_else(|| self.origins.line(section?.topic, ""))
            .or_else(|| self.origins.line(Topic::Stage, &self.stages[stage?].name))
            .or_else(|| self.origins.line(Topic::Stage, ""))
    }

    /// How long after a run's first record the baseline judges it. Give this to [`read`](crate::read) with the
    /// logs to compare.
    pub fn window(&self) -> Option<Duration> {
        self.document.window.map(|window| window.0)
    }
}

#[doc(hidden)]
impl Deref for Baseline {
    type Target = Document;

    fn deref(&self) -> &Document {
        &self.document
    }
}

/// For a document that bootdiff made itself, which needs no validation.
#[doc(hidden)]
impl From<Document> for Baseline {
    fn from(document: Document) -> Self {
        Self::from_shared(Arc::new(document))
    }
}

impl<'de> Deserialize<'de> for Baseline {
    fn deserialize<D: Deserializer<'de>>(value: D) -> Result<Self, D::Error> {
        Self::new(Arc::new(Document::deserialize(value)?))
            .map_err(|(key, _, cause)| de::Error::custom(format!("{key}: {cause}")))
    }
}

impl JsonSchema for Baseline {
    fn schema_name() -> Cow<'static, str> {
        Document::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        Document::json_schema(generator)
    }
}
