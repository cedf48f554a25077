-- Finds groups in a small shop's orders, and keeps them current by triggers.
--   sqlite3 -cmd '.load dbmf_sqlite' < likes.sql

CREATE TABLE orders(id INTEGER PRIMARY KEY, customer INTEGER, product TEXT);
INSERT INTO orders(customer, product) VALUES
  (1, 'tea'), (1, 'scones'), (1, 'jam'), (2, 'tea'), (2, 'scones'), (2, 'jam'), (3, 'tea'), (3, 'scones'), (3, 'jam'),
  (4, 'tent'), (4, 'stove'), (4, 'map'), (5, 'tent'), (5, 'stove'), (5, 'map'), (6, 'tent'), (6, 'stove'), (6, 'map');

BEGIN IMMEDIATE;
CREATE VIRTUAL TABLE likes USING dbmf(user INTEGER, item TEXT, rank=2);
CREATE INDEX orders_pair ON orders(customer, product);

INSERT INTO likes SELECT customer, product FROM orders
  WHERE customer IS NOT NULL AND product IS NOT NULL ORDER BY id;

CREATE TRIGGER likes_insert AFTER INSERT ON orders BEGIN
  INSERT INTO likes SELECT new.customer, new.product
    WHERE new.customer IS NOT NULL AND new.product IS NOT NULL;
END;
CREATE TRIGGER likes_delete AFTER DELETE ON orders BEGIN
  DELETE FROM likes WHERE user = old.customer AND item = old.product
    AND NOT EXISTS (SELECT 1 FROM orders WHERE customer = old.customer AND product = old.product);
END;
CREATE TRIGGER likes_update AFTER UPDATE OF customer, product ON orders BEGIN
  DELETE FROM likes WHERE user = old.customer AND item = old.product
    AND NOT EXISTS (SELECT 1 FROM orders WHERE customer = old.customer AND product = old.product);
  INSERT INTO likes SELECT new.customer, new.product
    WHERE new.customer IS NOT NULL AND new.product IS NOT NULL;
END;
COMMIT;

SELECT 'error after a fit:', dbmf_fit('likes');

SELECT 'group:', group_concat(key, ' ') FROM dbmf_members('likes') WHERE side = 'column' GROUP BY factor;

INSERT INTO orders(customer, product) VALUES (7, 'tent'), (7, 'stove');
SELECT 'for customer 7:', key FROM dbmf_recommend('likes', 7, 1);
