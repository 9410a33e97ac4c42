//! Skills for Rails projects. A program gets them by naming this crate: `use rails_skills as _;`.

skills_core::ship_skills!("$CARGO_MANIFEST_DIR/skills");
