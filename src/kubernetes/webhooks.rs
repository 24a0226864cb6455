//! What a webhook's failure policy means.

/// Whether more requests now pass unchecked while a webhook is down. Where a mutating and a validating webhook share
/// a name, either side may have both policies.
pub(crate) fn fails_more_openly<'a>(
    old: impl Iterator<Item = &'a str>,
    new: impl Iterator<Item = &'a str>,
) -> bool {
    // From closed, through mixed, to open.
    let openness = |policies: Vec<&str>| (policies.contains(&"Ignore"), !policies.contains(&"Fail"));
    openness(new.collect()) > openness(old.collect())
}
