//! Puts release notes into a changelog, without repeating them or losing what a person wrote.

/// Ends a section with a checksum, by which an untouched one is told from an edited one.
fn seal(section: &str) -> String {
    let mut checksum = flate2::Crc::new();
    checksum.update(section.trim_end().as_bytes());
    format!("<!-- bootdiff {:08x} -->", checksum.sum())
}

/// The changelog with `notes` above its newest release. With `replaces`, notes under the same heading make way.
pub(crate) fn prepend(changelog: &str, notes: &str, replaces: bool) -> Result<String, &'static str> {
    let text = changelog.replace("\r\n", "\n");
    let section = format!("{notes}\n{}\n", seal(notes));
    // The seal is still there if the notes were edited since.
    if text.contains(&seal(notes)) || text.contains(notes) {
        return Ok(changelog.to_owned());
    }

    let mut is_fenced = false;
    let mut headings = Vec::new();
    let mut at = 0;
    for line in text.split_inclusive('\n') {
        is_fenced ^= line.starts_with("```");
        if !is_fenced && line.starts_with("## ") {
            headings.push((at, line.trim_end()));
        }
        at += line.len();
    }
    let same = headings.iter().position(|(_, heading)| replaces && Some(*heading) == notes.lines().next());
    let edited = match same {
        Some(index) => {
            let (start, end) =
                (headings[index].0, headings.get(index + 1).map_or(text.len(), |(next, _)| *next));
            let sealed = text[start..end]
                .find("<!-- bootdiff ")
                .map(|at| (start + at, seal(&text[start..start + at])));
            let Some((at, seal)) = sealed.filter(|(at, seal)| text[*at..].starts_with(seal)) else {
                return Err(
                    "it has a section with this title that a person wrote or edited; remove that section, or pass another --title",
                );
            };
            format!("{}{}{}", &text[..start], section.trim_end(), &text[at + seal.len()..])
        }
        None => match headings.iter().find(|(_, heading)| !heading.to_lowercase().contains("unreleased")) {
            Some((at, _)) => format!("{}{section}\n{}", &text[..*at], &text[*at..]),
            None if text.trim().is_empty() => format!("# Changelog\n\n{section}"),
            None => format!("{}\n\n{section}", text.trim_end()),
        },
    };
    Ok(if changelog.contains("\r\n") { edited.replace('\n', "\r\n") } else { edited })
}

#[cfg(test)]
mod tests {
    use super::*;

    const OLD: &str = "# Changelog\n\n## [Unreleased]\n\n- Soon.\n\n## 1.0\n\n- First.\n";

    #[test]
    fn notes_go_above_the_newest_release_once() {
        let once = prepend(OLD, "## 1.1\n\n- New.\n", true).unwrap();
        let headings: Vec<_> = once.lines().filter(|line| line.starts_with("## ")).collect();
        assert_eq!(headings, ["## [Unreleased]", "## 1.1", "## 1.0"]);
        assert_eq!(prepend(&once, "## 1.1\n\n- New.\n", true).unwrap(), once);
    }

    #[test]
    fn only_an_untouched_section_is_replaced() {
        let once = prepend(OLD, "## 1.1\n\n- New.\n", true).unwrap();
        assert_eq!(prepend(&once, "## 1.1\n\n- Newer.\n", true), prepend(OLD, "## 1.1\n\n- Newer.\n", true));
        let edited = once.replace("New.", "New, by hand.");
        assert_eq!(prepend(&edited, "## 1.1\n\n- New.\n", true).unwrap(), edited);
        assert!(prepend(&edited, "## 1.1\n\n- Newer.\n", true).is_err());
    }
}
