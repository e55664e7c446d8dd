//! Other programs in tests: assertions on their messages, scripts and git repositories.

use std::path::{Path, PathBuf};
use std::process::Command;

use wavekit_toolchain::cache;

use crate::root;

/// Runs `command`, which must succeed, and returns its standard output and error.
#[track_caller]
pub fn succeeds(command: &mut Command) -> String {
    output(command, true)
}

/// Runs `command`, which must fail without a crash, and returns its standard output and error.
#[track_caller]
pub fn fails(command: &mut Command) -> String {
    output(command, false)
}

/// Runs `command`, which must succeed, and returns its standard output and its standard error apart.
/// Unlike [`succeeds`], it lets them report a kernel's panic.
#[track_caller]
pub fn printed(command: &mut Command) -> (String, String) {
    let output = command.output().unwrap();
    let [text, rest] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    assert!(output.status.success(), "{command:?}:\n{rest}");
    (text, rest)
}

#[track_caller]
fn output(command: &mut Command, success: bool) -> String {
    let output = command.output();
    let output = output.unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    let status = output.status;
    let crashed = status.code().is_none() || text.contains("panicked at");
    assert!(
        status.success() == success && !crashed,
        "{command:?}: {status}\n{text}"
    );
    text
}

/// Asserts that `text` contains `part`.
#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in:\n{text}");
}

/// Writes a shell script in `directory`, and returns its path.
pub fn script(directory: &Path, body: &str) -> PathBuf {
    // A child writes it: a file that this process has had open may be busy for `exec`.
    let write = r#"printf '#!/bin/sh\n%s\n' "$0" > script && chmod +x script"#;
    succeeds(
        Command::new("sh")
            .args(["-c", write, body])
            .current_dir(directory),
    );
    directory.join("script")
}

/// Commits all that git does not ignore in `tree` to `repository`, which is made if it is new.
pub fn commit_all(tree: &Path, repository: &Path) {
    let mut init = Command::new("git");
    succeeds(init.args(["init", "--bare"]).arg(repository));
    for arguments in [
        "add --all",
        "commit --quiet --allow-empty --no-verify --message=Snapshot",
    ] {
        let mut git = Command::new("git");
        git.args("-c user.name=test -c user.email= -c commit.gpgsign=false".split(' '));
        git.args(arguments.split(' ')).current_dir(tree);
        git.env_remove("GIT_INDEX_FILE");
        succeeds(git.env("GIT_DIR", repository).env("GIT_WORK_TREE", tree));
    }
}

/// The URL of a git repository that has the checkout's files as they are, committed or not.
pub fn snapshot() -> String {
    // Cargo keeps a clone for each URL, so every run has the same one.
    let repository = root().join("target/tmp/my wavekit.git");
    let _lock = cache::lock(&repository).unwrap();
    commit_all(root(), &repository);
    format!("file://{}", repository.display())
}
