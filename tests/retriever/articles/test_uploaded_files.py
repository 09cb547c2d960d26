import pytest

from countersign_retriever.articles.importing import prepare_upload
from countersign_retriever.articles.readers.entries import Unreadable


def prepared(*names):
    files = [(name, b"Some text.") for name in names]
    return prepare_upload(files, replace=False, overwrite=False, names_shown=5)


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (["help/../a.md"], "not the name of a file within the upload"),
        ([""], "not the name of a file within the upload"),
        (["a.md", "a.md"], "two files of that name"),
        (["a" * 300 + ".md"], "too long"),
        (["notes.docx"], "notes.docx: not a folder, Markdown"),
        (["countersign-refund-policy.md"], "kept for the generated article"),
    ],
)
def test_a_name_that_will_not_do_is_refused_with_its_cause(names, cause):
    with pytest.raises(Unreadable, match=cause):
        prepared(*names)


def test_the_only_file_in_a_folder_keeps_what_its_place_means():
    assert prepared("help/drafts/sale.md").request.articles == []
