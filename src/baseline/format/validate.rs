//! The checks of a baseline that serde cannot make.

use itertools::Itertools;

use super::document::{Document, SCHEMA};
use super::selector::Waiver;
use crate::evidence::Redactor;
use crate::kubernetes::Release;

impl Document {
    /// A single layer may have no stages, but the combined baseline must have one.
    pub(crate) fn ensure_has_stages(&self) -> Result<(), String> {
        match self.stages[..] {
            [] => {
                Err("it has no stages, so every run would pass; write one with `bootdiff learn`".to_owned())
            }
            _ => Ok(()),
        }
    }

    /// An error has the top-level key at fault, the index in that key's list, and a message.
    pub(crate) fn validate(&self) -> Result<(), (&'static str, Option<usize>, String)> {
        if self.schema != SCHEMA {
            return Err(("schema", None, wrong_schema(self.schema)));
        }
        if let Some(version) = self.kubernetes.iter().find(|version| Release::parse(version).is_none()) {
            return Err((
                "kubernetes",
                None,
                format!("`{version}` is not a version; write one such as v1.34.3 or v1.34"),
            ));
        }
        for pattern in self.redact.iter() {
            // The error would quote the pattern, which may be the credential itself.
            let cause = "a pattern is not a regular expression; write one such as `acme_[0-9a-f]+`";
            Redactor::new([pattern]).ok_or(("redact", None, cause.to_owned()))?;
        }
        let reason = |waiver: &Waiver| {
            if waiver.reason.trim().is_empty() { Err("a waiver needs a reason".to_owned()) } else { Ok(()) }
        };
        let lists = [
            ("known-problems", self.known_problems.iter().map(|known| known.validate()).collect_vec()),
            ("deadlines", self.deadlines.iter().map(|deadline| deadline.validate()).collect()),
            ("waivers", self.waivers.iter().map(|waiver| waiver.validate().and(reason(waiver))).collect()),
        ];
        for (key, outcomes) in lists {
            for (index, outcome) in outcomes.into_iter().enumerate() {
                outcome.map_err(|cause| (key, Some(index), cause))?;
            }
        }
        let mut names = std::collections::HashSet::new();
        match self.stages.iter().find_position(|stage| !names.insert(&stage.name)) {
            Some((index, stage)) => {
                Err(("stages", Some(index), format!("two stages are named `{}`; rename one", stage.name)))
            }
            None => Ok(()),
        }
    }
}

pub(crate) fn wrong_schema(schema: u32) -> String {
    match schema {
        0 => format!("there is no schema 0; the first is {SCHEMA}"),
        _ => {
            format!("it has schema {schema}, which is newer than this bootdiff's {SCHEMA}; upgrade bootdiff")
        }
    }
}
