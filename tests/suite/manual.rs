//! The manual's examples print what they show, and its links lead somewhere.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use pulldown_cmark::{Event, Parser, Tag};

use crate::logs::Log;
use crate::sandbox::{Sandbox, project_file};

#[test]
fn examples_print_what_they_show() {
    trycmd::TestCases::new().env("COLUMNS", "100").case("README.md").case("docs/*.md").skip("docs/guide.md");
}

#[test]
fn the_guide_can_be_followed_in_an_empty_folder() {
    // trycmd runs the commands of `guide.md` in the folder `guide.in` beside it.
    let sandbox = Sandbox::new();
    symlink(project_file("docs/guide.md"), sandbox.path("guide.md")).unwrap();
    fs::create_dir(sandbox.path("guide.in")).unwrap();
    let stand_ins = project_file("tests/fixtures/guide");
    let search_path = format!("{}:{}", stand_ins.display(), std::env::var("PATH").unwrap());
    trycmd::TestCases::new()
        .env("COLUMNS", "100")
        .env("PATH", search_path)
        .register_bin("kubectl", stand_ins.join("kubectl"))
        .register_bin("cat", Path::new("/bin/cat"))
        .case(sandbox.path("guide.md"))
        .run();
    assert!(sandbox.get("guide.in/golden.yaml").contains("reason: tracing a bug"));
}

#[test]
fn the_readme_learns_a_baseline_and_checks_a_run() {
    let sandbox = Sandbox::new();
    for (day, name) in (1..).zip(["monday", "tuesday", "wednesday"]) {
        sandbox.put(&format!("{name}/kube-apiserver.log"), Log::healthy().on_day(day).text());
    }
    sandbox.put("tonight/kube-apiserver.log", Log::healthy().without("cilium").text());
    let readme = fs::read_to_string(project_file("README.md")).unwrap();
    let blocks =
        readme.split("```sh\n").skip(1).flat_map(|block| block.lines().take_while(|line| *line != "```"));
    let commands = blocks.filter_map(|line| line.strip_prefix("bootdiff "));
    let statuses: Vec<_> = commands.map(|command| sandbox.run(command).code).collect();
    assert_eq!(statuses, [0, 1]);
}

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
