//! The code object's instructions as text, from `llvm-objdump`.

use super::Image;
use crate::error::{Result, bail, error};
use std::ops::Range;
use std::process::Command;

/// One line for each instruction, in the order of their addresses.
pub(crate) struct Listing {
    output: String,
    lines: Vec<Line>,
}

struct Line {
    address: u64,
    text: Range<usize>,
}

impl Listing {
    pub fn new(image: &Image, wave64: bool) -> Result<Self> {
        let mut options = vec![format!("--mcpu={}", image.gpu)];
        if wave64 && image.gpu.starts_with("gfx1") {
            options.push("--mattr=+wavefrontsize64".into());
        }
        let output = objdump(image, &options)?;
        let (mut lines, mut start) = (Vec::new(), 0);
        for row in output.split_inclusive('\n') {
            if let Some((address, text)) = instruction(row) {
                lines.push(Line {
                    address,
                    text: start + 1..start + 1 + text.len(),
                });
            }
            start += row.len();
        }
        Ok(Self { output, lines })
    }

    pub fn text(&self, line: usize) -> &str {
        &self.output[self.lines[line].text.clone()]
    }

    /// The lines of the function that starts at `address`.
    pub fn function(&self, image: &Image, address: u64) -> Range<usize> {
        let end = match image.functions.get(&address) {
            Some(&(_, size)) if size > 0 => address.saturating_add(size),
            _ => image
                .functions
                .keys()
                .copied()
                .find(|&next| next > address)
                .unwrap_or(u64::MAX),
        };
        let line = |address| self.lines.partition_point(|line| line.address < address);
        line(address)..line(end)
    }
}

/// Splits `\ts_nop 0  // 000000001600: BF800000` into its address and its text.
fn instruction(row: &str) -> Option<(u64, &str)> {
    let (text, comment) = row.strip_prefix('\t')?.split_once("// ")?;
    Some((
        u64::from_str_radix(comment.split_once(':')?.0, 16).ok()?,
        text.trim_end(),
    ))
}

fn objdump(image: &Image, options: &[String]) -> Result<String> {
    let toolchain = wavekit_build::Toolchain::find()
        .map_err(|e| error!(Toolchain, "the simulator needs llvm-objdump: {e}"))?;
    let tool = toolchain.llvm_tool("llvm-objdump");
    let run = || {
        let file = tempfile::NamedTempFile::new()?;
        std::fs::write(&file, &image.file)?;
        Command::new(&tool)
            .args(["--disassemble", "--disassemble-zeroes"])
            .args(options)
            .arg(file.path())
            .output()
    };
    let output = run().map_err(|e| error!(Toolchain, "cannot run {}: {e}", tool.display()))?;
    if !output.status.success() {
        bail!(
            Toolchain,
            "{} failed: {}",
            tool.display(),
            String::from_utf8_lossy(&output.stderr).trim()
        );
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
