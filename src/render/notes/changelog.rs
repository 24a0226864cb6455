//! Puts release notes into a changelog, without repeating them or losing what a person wrote.

use std::collections::BTreeSet;
use std::ops::Range;

use itertools::Itertools;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

const MARKER: &str = "<!-- bootdiff ";
const COMPARED: &str = " compared: ";
const MARKER_END: &str = " -->";
/// The level of the notes' own heading, and of releases in a changelog that has none yet.
const USUAL_LEVEL: usize = 2;

struct Heading {
    level: usize,
    span: Range<usize>,
    text: String,
}

impl Heading {
    fn is_unreleased(&self) -> bool {
        self.text.to_lowercase().contains("unreleased")
    }

    /// Whether it has a version or a date, unlike "Changelog" or "Changelog for k8s-platform".
    fn is_numbered(&self) -> bool {
        let mut words = self.text.split(|c: char| !c.is_alphanumeric());
        words.any(|word| word.trim_start_matches(['v', 'V', 'r']).starts_with(|c: char| c.is_ascii_digit()))
    }
}

/// The changelog with `notes` above its newest release. `compared` names the sources and kinds that the notes are
/// based on.
///
/// With `replaces`, the notes replace an earlier section with the same heading. That needs `force` if the earlier
/// section was based on more sources and lists a change that these notes lack.
pub(crate) fn prepend(
    changelog: &str,
    notes: &str,
    compared: &BTreeSet<String>,
    replaces: bool,
    force: bool,
) -> Result<String, String> {
    let (mark, body) = changelog.split_at(changelog.len() - changelog.trim_start_matches('\u{feff}').len());
    let text = body.replace("\r\n", "\n");
    let all = headings(&text);
    let level = release_level(&all);
    let notes = at_level(notes, level);
    let title = headings(&notes).into_iter().next().map(|heading| heading.text);
    let section =
        format!("{notes}\n{}{COMPARED}{}{MARKER_END}\n", checksum(&notes), compared.iter().join(" "));

    let extent = |release: &Heading| {
        let next = all.iter().find(|next| next.span.start > release.span.start && next.level <= level);
        release.span.start..next.map_or(text.len(), |next| next.span.start)
    };
    // A heading above the first numbered release belongs to an introduction, unless bootdiff wrote its section.
    let has_marker = |heading: &Heading| text[extent(heading)].contains(MARKER);
    let mut releases = all.iter().filter(|heading| heading.level == level && !heading.is_unreleased());
    let newest = match releases.clone().any(Heading::is_numbered) {
        true => releases.clone().find(|release| release.is_numbered() || has_marker(release)),
        false => releases.clone().next(),
    };
    let same_title = releases.find(|release| replaces && Some(&release.text) == title.as_ref());
    // Older sections are not searched for a repeat: a change that was undone and made again must be listed again.
    let has_these_notes = |release: &Heading| {
        let own = &text[extent(release)];
        // The marker with the checksum is still there if a person has edited the section.
        own.contains(&checksum(&notes)) || own.contains(&notes)
    };
    if same_title.or(newest).is_some_and(has_these_notes) {
        return Ok(changelog.to_owned());
    }

    let edited = match (same_title, newest) {
        (Some(same_title), _) => {
            let generated = unedited_section(&text, extent(same_title)).ok_or(
                "it has a section with this title that a person wrote or edited; remove that section, or pass another --title",
            )?;
            if !force {
                ensure_nothing_is_lost(&text[generated.clone()], &notes, compared)?;
            }
            format!("{}{}{}", &text[..generated.start], section.trim_end(), &text[generated.end..])
        }
        (None, Some(newest)) => {
            let (above, below) = text.split_at(with_anchor(&text, newest.span.start));
            format!("{above}{section}\n{below}")
        }
        (None, None) if text.trim().is_empty() => format!("# Changelog\n\n{section}"),
        (None, None) => format!("{}\n\n{section}", text.trim_end()),
    };
    Ok(mark.to_owned() + &if body.contains("\r\n") { edited.replace('\n', "\r\n") } else { edited })
}

/// The headings that are in no list or quote, each from the start of its line.
fn headings(text: &str) -> Vec<Heading> {
    let (mut found, mut depth, mut open) = (Vec::new(), 0, None);
    for (event, span) in Parser::new_ext(text, Options::ENABLE_YAML_STYLE_METADATA_BLOCKS).into_offset_iter()
    {
        match event {
            Event::Start(Tag::Heading { level, .. }) if depth == 0 => {
                let start = text[..span.start].trim_end_matches(' ').len();
                open = Some(Heading { level: level as usize, span: start..span.end, text: String::new() });
            }
            Event::End(TagEnd::Heading(_)) if depth == 0 => found.extend(open.take()),
            Event::Start(_) => depth += 1,
            Event::End(_) => depth -= 1,
            Event::Text(words) | Event::Code(words) => open.iter_mut().for_each(|open| open.text += &words),
            _ => {}
        }
    }
    found
}

/// The level of the first heading that is surely a release's, or else of the first below the file's title.
fn release_level(headings: &[Heading]) -> usize {
    let is_title = |first: &Heading| {
        let name = first.text.to_lowercase();
        let says_so =
            ["change", "history", "notes", "news", "releases"].iter().any(|word| name.contains(word));
        first.level == 1 && says_so && headings[1..].iter().all(|other| other.level > 1)
    };
    let below_title = &headings[usize::from(headings.first().is_some_and(is_title))..];
    let surest = below_title.iter().find(|heading| heading.is_numbered() || heading.is_unreleased());
    let is_named_release = |heading: &&Heading| {
        heading.level > 1 || below_title.iter().filter(|other| other.level == 1).count() > 1
    };
    surest.or_else(|| below_title.iter().find(is_named_release)).map_or(USUAL_LEVEL, |heading| heading.level)
}

/// The notes with their heading at this level, and the others below it as they were.
fn at_level(notes: &str, level: usize) -> String {
    let (mut moved, mut from) = (String::new(), 0);
    for heading in headings(notes) {
        moved += &notes[from..heading.span.start];
        moved += &"#".repeat((heading.level + level).saturating_sub(USUAL_LEVEL).clamp(1, 6));
        from = heading.span.start + heading.level;
    }
    moved + &notes[from..]
}

/// Where a release begins, with the `<a name>` that some generators put on the line above its heading.
fn with_anchor(text: &str, heading: usize) -> usize {
    let above = text[..heading].trim_end();
    let line = above.rfind('\n').map_or(0, |newline| newline + 1);
    if above[line..].starts_with("<a ") && above.ends_with("></a>") { line } else { heading }
}

/// The start of the HTML comment that marks the end of a section. Its checksum shows whether a person has edited
/// the section.
fn checksum(section: &str) -> String {
    format!("{MARKER}{:08x}", crate::model::checksum::crc32(section.trim_end()))
}

/// The section from its heading through its marker, if the checksum still matches.
fn unedited_section(text: &str, section: Range<usize>) -> Option<Range<usize>> {
    let at = section.start + text[section.clone()].find(MARKER)?;
    let end = at + text[at..].lines().next()?.find(MARKER_END)? + MARKER_END.len();
    text[at..].starts_with(&checksum(&text[section.start..at])).then_some(section.start..end)
}

/// Refuses notes that lack a change of the `earlier` section, if their sources may not have been able to show it.
fn ensure_nothing_is_lost(earlier: &str, notes: &str, compared: &BTreeSet<String>) -> Result<(), String> {
    let is_lost = |line: &&str| line.trim_start().starts_with("- ") && !notes.lines().contains(line);
    let Some(lost) = earlier.lines().find(is_lost) else { return Ok(()) };
    let why = match earlier
        .trim_end_matches(MARKER_END)
        .lines()
        .last()
        .and_then(|marker| marker.split_once(COMPARED))
    {
        Some((_, before)) => {
            let unseen = before.split_whitespace().filter(|&word| !compared.contains(word)).join(", ");
            if unseen.is_empty() {
                return Ok(());
            }
            format!("was written from sources that showed more ({unseen})")
        }
        None => "may have been written from sources that showed more".to_owned(),
    };
    Err(format!(
        "its section with this title {why}, and these notes would erase \"{}\"; give the same sources, \
         or pass --force to replace the section",
        lost.trim_start_matches([' ', '-'])
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    const OLD: &str = "# Changelog\n\n## [Unreleased]\n\n- Soon.\n\n## 1.0\n\n- First.\n";
    const NOTES: &str = "## 1.1\n\n### Added\n\n- New.\n";

    fn prepend(changelog: &str, notes: &str, replaces: bool) -> Result<String, String> {
        super::prepend(changelog, notes, &BTreeSet::from(["log".to_owned()]), replaces, false)
    }

    #[test]
    fn a_section_that_does_not_say_what_it_compared_only_grows() {
        let once = prepend(OLD, NOTES, true).unwrap().replace(" compared: log", "");
        assert_eq!(prepend(&once, NOTES, true).unwrap(), once);
        assert!(prepend(&once, &format!("{NOTES}- More.\n"), true).unwrap().contains("- More."));
        assert!(prepend(&once, "## 1.1\n\n- Other.\n", true).unwrap_err().contains("erase \"New.\""));
    }

    #[test]
    fn notes_go_above_the_newest_release_once_and_at_its_level() {
        for (above, level, below) in [
            ("# Changelog\n\n## [Unreleased]\n\n- Soon.\n\n", 2, "## 1.0\n\n- First.\n"),
            ("", 1, "# 1.0\n\n## Added\n\n- First.\n\n# 0.9\n"),
            ("# Changelog\n\n", 1, "# v1.0\n\n## Added\n"),
            ("# k8s platform\n\n## About\n\n", 2, "## 1.0\n"),
            ("# Changelog 2025\n\n", 2, "## Bookworm\n\n### Added\n"),
            ("# Log\n\n<!--\n## 0.0 template\n-->\n\n~~~\n## 0.1\n~~~\n\n> ## 0.2\n\n", 2, "## 1.0\n"),
            ("---\ntitle: 2025\n---\n\n", 2, "## 1.0\n"),
            ("\u{feff}", 2, "## 1.0\n"),
            ("Changelog\n=========\n\n", 2, "1.0\n---\n\n- First.\n"),
            ("# Changelog\n\n### Unreleased\n\n#### Added\n\n", 3, "### 1.0\n"),
            ("# Changelog\n\n", 2, "<a name=\"1.0\"></a>\n\n## 1.0\n"),
        ] {
            let once = prepend(&format!("{above}{below}"), NOTES, true).unwrap();
            let hashes = "#".repeat(level);
            let added = once.strip_prefix(above).and_then(|rest| rest.strip_suffix(below));
            let heading = format!("{hashes} 1.1\n\n{hashes}# Added\n");
            assert!(added.is_some_and(|added| added.starts_with(&heading)), "{once}");
            assert_eq!(prepend(&once, NOTES, true).unwrap(), once);
        }
    }

    #[test]
    fn only_an_untouched_section_is_replaced() {
        let once = prepend(OLD, "## 1.1\n\n- New.\n", true).unwrap();
        assert_eq!(prepend(&once, "## 1.1\n\n- Newer.\n", true), prepend(OLD, "## 1.1\n\n- Newer.\n", true));
        let edited = once.replace("New.", "New, by hand.");
        assert_eq!(prepend(&edited, "## 1.1\n\n- New.\n", true).unwrap(), edited);
        assert!(prepend(&edited, "## 1.1\n\n- Newer.\n", true).is_err());
    }

    #[test]
    fn the_same_notes_are_news_again_after_others() {
        let add = |changelog: &str, what: &str| {
            prepend(changelog, &format!("## Changes\n\n- {what}\n"), false).unwrap()
        };
        for start in [OLD, "", "# 1.0\n"] {
            let thrice =
                ["Added.", "Removed.", "Added."].iter().fold(start.to_owned(), |log, what| add(&log, what));
            assert_eq!(thrice.matches("- Added.").count(), 2);
            assert_eq!(add(&thrice, "Added."), thrice);
        }
    }
}
