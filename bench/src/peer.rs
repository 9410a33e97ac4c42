//! The same three fields, stop words and stemming in tantivy, at its fastest settings.

use std::{collections::BTreeSet, thread};

use anyhow::Result;
use skills_core::Catalog;
use tantivy::{
    Index, IndexWriter, Searcher, Term,
    collector::TopDocs,
    doc,
    indexer::NoMergePolicy,
    query::BooleanQuery,
    schema::{Field, IndexRecordOption, Schema, TextFieldIndexing, TextOptions},
    tokenizer::{Language, LowerCaser, SimpleTokenizer, Stemmer, StopWordFilter, TextAnalyzer},
};

/// Enough that no thread has to flush before the end.
const HEAP_PER_THREAD: usize = 2 << 30;

pub(crate) struct Built {
    index: Index,
    writer: IndexWriter,
    fields: [Field; 3],
}

pub(crate) struct Peer {
    searcher: Searcher,
    analyzer: TextAnalyzer,
    fields: [Field; 3],
}

/// Indexes in memory, on every core, with no merging. Positions are what word pairs would need.
pub(crate) fn build(catalog: &Catalog) -> Result<Built> {
    let indexing = TextFieldIndexing::default()
        .set_tokenizer("english")
        .set_index_option(IndexRecordOption::WithFreqsAndPositions);
    let options = TextOptions::default().set_indexing_options(indexing);
    let mut schema = Schema::builder();
    let fields = ["name", "description", "body"].map(|f| schema.add_text_field(f, options.clone()));
    let index = Index::create_in_ram(schema.build());
    index.tokenizers().register("english", analyzer());

    let threads = thread::available_parallelism()?.get().min(8);
    let mut writer = index.writer_with_num_threads(threads, threads * HEAP_PER_THREAD)?;
    writer.set_merge_policy(Box::new(NoMergePolicy));
    let [name, description, body] = fields;
    for skill in catalog.entries() {
        let (its_name, its_description) = (skill.name().as_str(), skill.description());
        writer.add_document(
            doc!(name => its_name, description => its_description, body => skill.body()),
        )?;
    }
    writer.commit()?;
    Ok(Built { index, writer, fields })
}

impl Built {
    /// Merges the segments, since one is quickest to search.
    pub(crate) fn optimised(mut self) -> Result<Peer> {
        self.writer.merge(&self.index.searchable_segment_ids()?).wait()?;
        let searcher = self.index.reader()?.searcher();
        Ok(Peer { searcher, analyzer: analyzer(), fields: self.fields })
    }
}

impl Peer {
    /// Scores single words only, which is less work than Skillbook's: a plain union of terms is
    /// the one query for which tantivy can skip blocks.
    pub(crate) fn search(&mut self, text: &str, limit: usize) -> Result<usize> {
        let mut terms = BTreeSet::new();
        self.analyzer.token_stream(text).process(&mut |token| {
            terms.extend(self.fields.map(|field| Term::from_field_text(field, &token.text)));
        });
        let query = BooleanQuery::new_multiterms_query(terms.into_iter().collect());
        Ok(self.searcher.search(&query, &TopDocs::with_limit(limit).order_by_score())?.len())
    }
}

fn analyzer() -> TextAnalyzer {
    let words = TextAnalyzer::builder(SimpleTokenizer::default()).filter(LowerCaser);
    let stop_words = StopWordFilter::new(Language::English).expect("tantivy knows English");
    let words = words.filter(stop_words);
    words.filter(Stemmer::new(Language::English)).build()
}
