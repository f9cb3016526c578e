from playwright.async_api import expect


async def test_a_form_gives_each_field_its_type(ann, served):
    page = ann.page
    await ann.send("register a visitor")
    await page.get_by_label("Visitor name").fill("Bo Chen")
    await page.get_by_label("Day", exact=True).fill("2031-03-04")
    await page.get_by_label("People").fill("3")
    await page.get_by_label("Entrance").select_option("South")
    await page.get_by_label("Lunch").check()
    await page.get_by_label("Plates").fill("AB 12, red\n\nCD 34")
    await ann.review("long-form")
    await ann.press("Submit")
    assert (await served.app.get_conversation(ann.conversation_id, user="ann")).conv["anything"] == {
        "visitor_name": "Bo Chen",
        "day": "2031-03-04",
        "people": 3,
        "entrance": "South",
        "needs": ["Lunch"],
        "plates": ["AB 12, red", "CD 34"],
        "parking": False,
        "budget": None,
        "host": None,
    }


async def test_an_open_form_keeps_what_was_typed_while_other_agents_answer(ann, served):
    await ann.send("register a visitor")
    name = ann.page.get_by_label("Visitor name")
    await name.fill("Bo Chen")
    await ann.send("reset my VPN password")
    await ann.button("reception still waits for your answer").click()
    await expect(name).to_be_focused()
    await expect(name).to_have_value("Bo Chen")
    await ann.button("Cancel question").click()
    await expect(name).to_have_count(0)
    assert (await served.app.list_questions(user="ann")).questions == []


async def test_a_manager_answers_without_seeing_the_conversation(ann, served, visit):
    await ann.send("I need a new laptop, mine has a private problem")
    await expect(ann.last).to_contain_text("Waiting for the group managers")
    await expect(ann.button("Yes")).to_have_count(0)

    mia = await visit(served, "mia", groups=["managers"])
    await mia.page.get_by_role("link", name="Questions 1 waiting").click()
    await expect(mia.page.get_by_role("article")).to_contain_text("new laptop")
    await mia.review("questions")
    await mia.button("Yes").press("Enter")
    await expect(mia.page.get_by_text("Your answer was taken.")).to_be_focused()
    assert "private problem" not in await mia.page.content()
    await expect(ann.last).to_contain_text("The laptop is ordered.")
    await expect(ann.last).to_contain_text("From mia")
