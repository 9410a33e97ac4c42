//! A commit as a [`Tree`], read from git's objects. Nothing is checked out, so no hook, filter or
//! submodule command has an occasion to run.

use std::{
    collections::{BTreeMap, HashSet},
    rc::Rc,
};

use super::{Contents, Item, Kind, Tree};
use crate::{error::Result, files, git::Repository};

struct Objects {
    repository: Rc<Repository>,
    /// The id of each item's object.
    ids: Vec<String>,
    /// The items that `.gitattributes` gives CRLF line ends, as batch files need.
    crlf: HashSet<usize>,
}

pub(crate) fn open(repository: &Rc<Repository>, commit: &str) -> Result<Tree> {
    let listing = repository.run(&["ls-tree", "-r", "-l", "-z", commit])?;
    let mut items = BTreeMap::new();
    let mut ids = Vec::new();
    for line in listing.split('\0') {
        let Some((fields, path)) = line.split_once('\t') else { continue };
        let fields: Vec<_> = fields.split_whitespace().collect();
        let [mode, _, id, size] = fields[..] else { continue };
        let kind = match mode {
            "100755" => Kind::Executable,
            "120000" => Kind::Symlink,
            "160000" => Kind::Submodule,
            _ => Kind::File,
        };
        // A submodule's size is a dash.
        let size = size.parse().unwrap_or_default();
        items.insert(path.to_owned(), Item { kind, size, number: ids.len() });
        ids.push(id.to_owned());
    }
    let crlf = with_crlf(repository, commit, &items)?;
    Ok(Tree::new(items, Objects { repository: Rc::clone(repository), ids, crlf }))
}

fn with_crlf(
    repository: &Repository,
    commit: &str,
    items: &BTreeMap<String, Item>,
) -> Result<HashSet<usize>> {
    if !items.keys().any(|path| files::split(path).1 == ".gitattributes") {
        return Ok(HashSet::new());
    }
    repository.run(&["read-tree", commit])?;
    let paths: String = items.keys().flat_map(|path| [path, "\0"]).collect();
    let arguments = ["check-attr", "--cached", "--stdin", "-z", "eol", "text"];
    let answer = repository.run_with_input(&arguments, &paths)?;

    let mut crlf = HashSet::new();
    let fields: Vec<_> = answer.split('\0').collect();
    for of_one_path in fields.chunks(6) {
        if let [path, "eol", "crlf", _, "text", text] = of_one_path
            && *text != "unset"
            && let Some(item) = items.get(*path).filter(|item| item.kind != Kind::Symlink)
        {
            crlf.insert(item.number);
        }
    }
    Ok(crlf)
}

impl Contents for Objects {
    fn read(&self, item: Item) -> Result<Vec<u8>> {
        let bytes = self.repository.read_object(&self.ids[item.number], item.size)?;
        if self.crlf.contains(&item.number)
            && let Some(text) = files::with_crlf(&bytes)
        {
            return Ok(text.into_bytes());
        }
        Ok(bytes)
    }
}
