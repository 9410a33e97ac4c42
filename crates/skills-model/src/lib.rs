//! Hosted and local language models, and local sentence embeddings, for Skillbook
