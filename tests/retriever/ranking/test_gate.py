from countersign_retriever.articles.chunks import Chunk
from countersign_retriever.ranking.gate import coverage, first_opinion
from countersign_retriever.search.index import Hit, Passage


def hit(text, similarity):
    return Hit(Passage("a", "Guide", None, Chunk((), text, text)), similarity)


def relevance(*asked):
    return first_opinion(*asked).relevance


def test_a_passage_that_lacks_the_questions_words_needs_to_be_closer_in_meaning():
    found = [hit("Members get a discount.", 0.5)]

    assert relevance("Any member discount?", found) > relevance("Any student discount?", found)


def test_a_match_counts_for_less_when_other_articles_are_as_near():
    best = hit("Restart the server.", 0.6)

    alone = relevance("Restart?", [best])

    assert relevance("Restart?", [best, *[hit("Other.", 0.2)] * 4]) == alone
    assert relevance("Restart?", [best, *[hit("Other.", 0.58)] * 4]) < alone


def test_words_of_one_family_match_but_numbers_and_short_words_must_be_exact():
    passage = hit("Delivery of a cardigan, error 123456.", 0.5)

    assert [coverage(word, [passage]) for word in ("deliver", "card", "12345")] == [1, 0, 0]


def test_a_word_that_every_article_has_is_weak_evidence():
    best = hit("Our bikes have three gears.", 0.5)

    assert coverage("Cargo bikes?", [best]) == 0.5
    assert coverage("Cargo bikes?", [best, *[hit("Bikes.", 0.3)] * 4]) == 0.25


def test_a_word_from_a_neighbouring_section_earns_half():
    best = Hit(hit("We ship to Peru.", 0.5).passage, 0.5, [hit("Delivery is free.", 0).passage])

    assert coverage("Do you deliver to Peru?", [best]) == 0.75


def test_a_lone_article_gains_nothing_from_having_no_rivals():
    best = hit("Restart the server.", 0.3)

    assert relevance("Any discount?", [best]) == relevance("Any discount?", [best, hit("No.", 0.2)])
