//! Names that differ between runs only in a generated part.

use std::collections::{BTreeMap, BTreeSet};

use hashbrown::HashMap;
use itertools::Itertools;

use super::pattern::{is_pattern, matches};

/// The pattern for each such name, given the names in each run.
pub(crate) fn patterns_for<'a>(
    runs: impl ExactSizeIterator<Item = BTreeSet<&'a str>>,
) -> BTreeMap<&'a str, String> {
    let count = runs.len();
    let varying = runs
        .flatten()
        .counts()
        .into_iter()
        .filter(|(_, seen)| *seen < count)
        .map(|(name, _)| name)
        .collect_vec();
    let own = shared_patterns(varying.iter().copied());
    let patterns: BTreeSet<&String> = own.values().collect();
    let pattern_of = |name: &str| {
        own.get(name).or_else(|| patterns.iter().copied().find(|pattern| matches(pattern, name)))
    };
    varying.into_iter().filter_map(|name| Some((name, pattern_of(name)?.clone()))).collect()
}

/// The pattern of each name that shares one with another.
pub(crate) fn shared_patterns<'a>(names: impl Iterator<Item = &'a str>) -> HashMap<&'a str, String> {
    let mut patterns: HashMap<_, _> = names.filter_map(|name| Some((name, generalise(name)?))).collect();
    let uses = patterns.values().cloned().counts();
    patterns.retain(|_, pattern| uses[pattern] > 1);
    patterns
}

/// The name with `*` for each word that looks generated, if it has one.
pub(crate) fn generalise(name: &str) -> Option<String> {
    let mask = |part: &str| {
        part.split('-')
            .enumerate()
            .map(|(at, word)| if at > 0 && looks_generated(word) { "*" } else { word })
            .dedup_by(|a, b| *a == "*" && a == b)
            .join("-")
    };
    Some(name.split('/').map(mask).join("/")).filter(|pattern| is_pattern(pattern))
}

fn looks_generated(word: &str) -> bool {
    // Kubernetes leaves the vowels out of generated names.
    const ALPHABET: &str = "bcdfghjklmnpqrstvwxz2456789";
    const WORDS: [&str; 3] = ["https", "httpd", "smtps"];
    let digits = word.bytes().filter(u8::is_ascii_digit).count();
    let switches =
        word.bytes().tuple_windows().filter(|(a, b)| a.is_ascii_digit() != b.is_ascii_digit()).count();
    let is_version = word.starts_with('v') && (word.contains("alpha") || word.contains("beta"));
    word.len() >= 5
        && !is_version
        && !WORDS.contains(&word)
        && (word.chars().all(|c| ALPHABET.contains(c))
            || (digits > 0 && word.bytes().all(|byte| byte.is_ascii_hexdigit()))
            || switches >= 3)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_generated_words_become_stars() {
        for (name, pattern) in [
            ("edge/envoy-shop-e41e7b31", Some("edge/envoy-shop-*")),
            ("certs/solver-x7kqp", Some("certs/solver-*")),
            ("e2e-48213/web", Some("e2e-*/web")),
            ("auth/proxy-oauth2", None),
            ("web/shop-https", None),
            ("web/api-v1beta1", None),
        ] {
            assert_eq!(generalise(name).as_deref(), pattern, "{name}");
        }
    }
}
