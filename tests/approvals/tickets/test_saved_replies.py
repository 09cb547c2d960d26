from countersign_approvals.tickets import saved_replies
from tests.support.shop import reviewer

URL = "/v1/saved-replies"


async def test_the_team_shares_changes_and_deletes_them(approvals, monkeypatch):
    monkeypatch.setattr(saved_replies, "MOST_REPLIES", 2)
    client, jo = approvals.public, await reviewer(approvals, "jo", "reviewer")

    async def add(title):
        return await client.post(URL, json={"title": title, "text": "Hello,\n\n  thanks."})

    one = f"{URL}/{(await add(' Thanks ')).json()['id']}"
    titles = ("THANKS", " ", "x" * 81, "Sorry", "A third")
    assert [(await add(title)).status_code for title in titles] == [409, 422, 422, 201, 422]
    assert (await client.get(one, headers=jo)).json()["text"] == "Hello,\n\n  thanks."

    assert (await client.put(one, json={"title": "sorry", "text": "x"})).status_code == 409
    changed = (await client.put(one, json={"title": "Thanks", "text": "Ta."}, headers=jo)).json()
    assert (changed["text"], changed["changed_by"]) == ("Ta.", "jo")
    assert [(await client.delete(one)).status_code for _ in range(2)] == [204, 404]
    assert (await client.put(one, json={"title": "Thanks", "text": "Ta."})).status_code == 404
    assert [each["title"] for each in (await client.get(URL)).json()["items"]] == ["Sorry"]
