//! Prints a vector for each line of standard input, as JSON. The model's index is kept in the
//! system's temporary folder.
//!
//! `echo 'roll back' | cargo run -p skills-model --features embeddings --example embed -- FOLDER`

use std::{
    env,
    io::{self, Write},
};

use skills_core::{BoxError, Embedder};
use skills_model::SentenceModel;

/// As many texts as recall embeds between two saves.
const STEP: usize = 16;

fn main() -> Result<(), BoxError> {
    let folder = env::args_os().nth(1).ok_or("name the folder of a model")?;
    let model = SentenceModel::open_with_cache(folder, env::temp_dir().join("skills-model"))?;
    eprintln!("{}", model.id());

    let input = io::read_to_string(io::stdin())?;
    let texts: Vec<&str> = input.lines().collect();
    let mut output = io::stdout().lock();
    for step in texts.chunks(STEP) {
        for vector in model.embed(step)? {
            writeln!(output, "{}", serde_json::to_string(&vector)?)?;
        }
    }
    Ok(())
}
