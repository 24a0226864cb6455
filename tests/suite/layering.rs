//! The folders of `src/` import only from those before them in the table in `docs/architecture.md`.

use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use regex::Regex;

use crate::sandbox::project_file;

fn files(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| files(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.to_owned()],
    }
}

#[test]
fn a_folder_imports_only_from_those_before_it() {
    let page = fs::read_to_string(project_file("docs/architecture.md")).unwrap();
    let row = Regex::new(r"(?m)^\| `(\w+)(?:/|\.rs)` \|").unwrap();
    let layers = row.captures_iter(&page).map(|found| found[1].to_owned()).collect_vec();
    let import = Regex::new(r"\bcrate::(\w+|\{)").unwrap();
    let source = project_file("src");
    for file in files(&source) {
        let top = file.strip_prefix(&source).unwrap().iter().next().unwrap().to_str().unwrap();
        let top = top.trim_end_matches(".rs");
        if matches!(top, "lib" | "main") {
            continue;
        }
        let own = layers.iter().position(|layer| layer == top);
        let own = own.unwrap_or_else(|| panic!("add {top} to docs/architecture.md"));
        let text = fs::read_to_string(&file).unwrap();
        // Tests may use any layer to make their input.
        let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        let code = code.lines().filter(|line| !line.trim_start().starts_with("//")).join("\n");
        for found in import.captures_iter(&code) {
            assert!(layers[..=own].iter().any(|layer| *layer == found[1]), "{file:?} imports {}", &found[0]);
        }
    }
}
