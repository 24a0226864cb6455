//! The data of a cluster's Secrets, held in memory to find copies of it that no name or shape gives away.

use std::collections::BTreeMap;

use aho_corasick::AhoCorasick;
use base64::prelude::{BASE64_STANDARD, Engine};
use itertools::Itertools;
use serde_json::Value as Json;

use super::text::REMOVED;
use crate::evidence::objects::read::helm;
use crate::evidence::objects::settings::secrecy::names_credential;
use crate::evidence::objects::settings::{Pattern, is_among, noise, pattern, text};

/// A shorter value is found in other texts by chance.
const SHORTEST: usize = 6;
/// As `postgres`, `minio1`, `kube-system` and `8080`, which are also the names and ports of things.
static LIKE_A_NAME: Pattern = pattern!(r"^([a-z._-]*[0-9]*|[A-Z][a-z]+|[0-9.]+)$");
/// A generated key, or one word with a capital and a digit. A host, a URL or a path is neither.
static LIKE_A_PASSWORD: Pattern =
    pattern!(r"^[A-Za-z0-9+/=]{16,}$|^[^./: ]*([A-Z][^./: ]*[0-9]|[0-9][^./: ]*[A-Z])[^./: ]*$");

/// How likely it is that a text with this value in it has a credential. Secrets hold hosts and names too.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Likelihood {
    Possible,
    Likely,
    Certain,
}

#[derive(Default)]
pub(crate) struct SecretValues {
    finder: Option<AhoCorasick>,
    /// One for each of the finder's patterns.
    likelihoods: Vec<Likelihood>,
}

impl SecretValues {
    pub fn new(secrets: &[Json]) -> Result<Self, aho_corasick::BuildError> {
        let mut values = BTreeMap::new();
        let mut add = |value: &str, likelihood: Likelihood| {
            if value.len() >= SHORTEST {
                let known = values.entry(value.to_owned()).or_insert(likelihood);
                *known = likelihood.max(*known);
            }
        };
        let secrets = secrets.iter().filter(|secret| secret["type"] != helm::SECRET_TYPE);
        for (key, encoded) in secrets.filter_map(|secret| secret["data"].as_object()).flatten() {
            let decoded = BASE64_STANDARD.decode(text(encoded)).unwrap_or_default();
            if decoded.len() >= SHORTEST {
                add(text(encoded), Likelihood::Certain);
            }
            let value = noise::mask_certificates(str::from_utf8(&decoded).unwrap_or_default());
            let is_one_line = !value.trim().contains('\n');
            // The identifier of a bootstrap token is public, and is in the names of other things.
            for line in
                value.lines().map(str::trim).filter(|_| !is_among(key, "namespace token-id ca.crt tls.crt"))
            {
                add(
                    line,
                    match is_one_line && !LIKE_A_NAME.is_match(line) && value != "a certificate" {
                        true if names_credential(key) || LIKE_A_PASSWORD.is_match(line) => {
                            Likelihood::Certain
                        }
                        true => Likelihood::Likely,
                        false => Likelihood::Possible,
                    },
                );
            }
        }
        Ok(Self {
            finder: Some(AhoCorasick::new(values.keys())?),
            likelihoods: values.into_values().collect(),
        })
    }

    /// The text with `***` in place of each value that is at least this likely to be a credential.
    pub(super) fn remove(&self, text: &str, least: Likelihood) -> String {
        let found = self.finder.iter().flat_map(|finder| finder.find_overlapping_iter(text));
        let found = found.filter(|it| self.likelihoods[it.pattern()] >= least);
        let (mut kept, mut copied) = (String::new(), 0);
        for value in found.sorted_by_key(|it| it.start()) {
            if value.start() >= copied {
                kept.extend([&text[copied..value.start()], REMOVED]);
            }
            copied = copied.max(value.end());
        }
        kept + &text[copied..]
    }
}
