//! Writes the record of a kernel's parameters, at compile time. docs/reference/formats.md has its format.

#[cfg(wavekit_reflects)]
mod reflect;

use super::Passed;
use core::any::{TypeId, type_name};

/// A kernel, for those who launch it.
pub struct Signature {
    /// The first paragraph of its documentation.
    pub summary: &'static str,
    /// Its `#[covers(..)]`.
    pub covers: Option<[usize; 3]>,
    /// All but the workgroup.
    pub parameters: &'static [Parameter],
}

/// One of a kernel's parameters.
pub struct Parameter {
    name: &'static str,
    kind: &'static str,
    /// Among the launch's bytes.
    size: usize,
    align: usize,
    element: Element,
}

struct Element {
    #[cfg_attr(not(wavekit_reflects), allow(dead_code))]
    id: TypeId,
    name: &'static str,
    size: usize,
    align: usize,
}

impl Parameter {
    /// The parameter `name`, which is passed as `P` says.
    pub const fn new<P: Passed<Element: 'static>>(name: &'static str) -> Self {
        Self {
            name,
            kind: P::KIND,
            size: size_of::<P::Raw>(),
            align: align_of::<P::Raw>(),
            element: Element {
                id: TypeId::of::<P::Element>(),
                name: type_name::<P::Element>(),
                size: size_of::<P::Element>(),
                align: align_of::<P::Element>(),
            },
        }
    }
}

impl Signature {
    /// The record's size in bytes.
    #[allow(clippy::len_without_is_empty, reason = "none is empty")]
    pub const fn len(&self) -> usize {
        self.write(&mut [])
    }

    /// The record, which has `N` bytes.
    pub const fn bytes<const N: usize>(&self) -> [u8; N] {
        let mut bytes: [u8; N] = [0; N];
        self.write(&mut bytes);
        bytes
    }

    const fn write(&self, bytes: &mut [u8]) -> usize {
        let mut json: Json = Json { bytes, len: 0 };
        json.raw("{\"version\":1,\"summary\":").text(self.summary);
        if let Some([x, y, z]) = self.covers {
            json.raw(",\"covers\":[").number(x);
            json.raw(",").number(y).raw(",").number(z).raw("]");
        }
        json.raw(",\"params\":[");
        let (mut index, mut end): (usize, usize) = (0, 0);
        while index < self.parameters.len() {
            let parameter: &Parameter = &self.parameters[index];
            let (element, offset) = (&parameter.element, end.next_multiple_of(parameter.align));
            json.item(index).raw("{\"name\":").text(parameter.name);
            json.raw(",\"kind\":");
            match parameter.kind.as_bytes() {
                b"" => json.text("value"),
                b"read_only" => json.text("slice").raw(",\"read_only\":true"),
                _ => json.text(parameter.kind),
            };
            json.raw(",\"offset\":").number(offset);
            json.raw(",\"size\":").number(parameter.size);
            json.raw(",\"type\":{\"name\":").text(element.name);
            json.raw(",\"size\":").number(element.size);
            json.raw(",\"align\":").number(element.align);
            #[cfg(wavekit_reflects)]
            reflect::parts(&mut json, element.id);
            json.raw("}}");
            (index, end) = (index + 1, offset + parameter.size);
        }
        json.raw("]}").len
    }
}

/// Text that is counted whole, and stored as far as there is room.
struct Json<'a> {
    bytes: &'a mut [u8],
    len: usize,
}

impl Json<'_> {
    const fn byte(&mut self, byte: u8) -> &mut Self {
        if self.len < self.bytes.len() {
            self.bytes[self.len] = byte;
        }
        self.len += 1;
        self
    }

    const fn raw(&mut self, text: &str) -> &mut Self {
        if !self.bytes.is_empty() {
            let room: &mut [u8] = self.bytes.split_at_mut(self.len).1;
            room.split_at_mut(text.len())
                .0
                .copy_from_slice(text.as_bytes());
        }
        self.len += text.len();
        self
    }

    const fn text(&mut self, text: &str) -> &mut Self {
        self.byte(b'"');
        let mut rest: &[u8] = text.as_bytes();
        while let [first, others @ ..] = rest {
            match *first {
                b'"' | b'\\' => self.byte(b'\\').byte(*first),
                ..b' ' => self.byte(b' '),
                _ => self.byte(*first),
            };
            rest = others;
        }
        self.byte(b'"')
    }

    const fn number(&mut self, number: usize) -> &mut Self {
        if number >= 10 {
            self.number(number / 10);
        }
        self.byte(b'0' + (number % 10) as u8)
    }

    /// What stands before an item of a list.
    const fn item(&mut self, index: usize) -> &mut Self {
        self.raw(if index == 0 { "" } else { "," })
    }
}
