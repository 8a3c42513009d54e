-- How far each recipient has been sent an organisation's rejects.
CREATE TABLE IF NOT EXISTS sent_rejects (
    feed         text   NOT NULL REFERENCES feeds,
    split_by     text   NOT NULL,
    organisation text   NOT NULL, -- empty for the rejects that reach no organisation
    recipient    text   NOT NULL,
    through      bigint NOT NULL, -- the last attempt whose rejects it has
    reminded_on  text   NOT NULL, -- as 2024-03-05, or empty
    PRIMARY KEY (feed, split_by, organisation, recipient)
);
