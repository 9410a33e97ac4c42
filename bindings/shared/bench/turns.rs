//! `skillbook-turns SKILLS STATE MESSAGE…` prints the median time of a turn, in microseconds.
//!
//! It calls the library itself, as a Rust program would. Its twins are in each package's `bench`.

use std::{env, error::Error, time::Instant};

use skillbook::{Role, Skillbook, Speaker, State};

const SESSIONS: usize = 20;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let [skills, state, messages @ ..] = &arguments[..] else {
        return Err("usage: skillbook-turns SKILLS STATE MESSAGE…".into());
    };
    let book = Skillbook::builder().folder(skills).state(State::at(state)).open().await?;
    let speaker = Speaker::new("u1", Role::Owner);

    let mut times = Vec::new();
    for number in 0..SESSIONS {
        let session = book.session(number.to_string()).await?;
        for message in messages {
            let start = Instant::now();
            session.turn(&speaker, message).await?;
            times.push(start.elapsed());
        }
    }
    times.sort();
    println!("{}", times.get(times.len() / 2).ok_or("there is no message")?.as_micros());
    Ok(())
}
