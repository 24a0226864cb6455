//! The manual's links lead somewhere.

use std::fs;
use std::path::Path;

use pulldown_cmark::{Event, Parser, Tag};

use crate::sandbox::project_file;

/// As GitHub makes them.
fn anchors(page: &Path) -> Vec<String> {
    let anchor =
        |heading: &str| heading.trim().to_lowercase().replace(' ', "-").replace([',', '\'', '`'], "");
    let text = fs::read_to_string(page).unwrap();
    text.lines()
        .filter(|line| line.starts_with('#'))
        .map(|line| anchor(line.trim_start_matches('#')))
        .collect()
}

#[test]
fn every_link_has_its_page_and_heading() {
    let docs = glob::glob(&project_file("docs/*.md").to_string_lossy()).unwrap().map(Result::unwrap);
    let mut links = 0;
    for page in docs.chain([project_file("README.md")]) {
        for event in Parser::new(&fs::read_to_string(&page).unwrap()) {
            let Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) = event else {
                continue;
            };
            let (file, anchor) = dest_url.split_once('#').unwrap_or((&dest_url, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let is_there =
                target.exists() && (anchor.is_empty() || anchors(&target).iter().any(|own| own == anchor));
            assert!(is_there, "{} links to {dest_url}", page.display());
            links += 1;
        }
    }
    assert!(links > 50);
}
