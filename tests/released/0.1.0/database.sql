-- Made from synthetic posts, with a pseudonym key of zeros.
BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0001');
CREATE TABLE audit_entries (
	id INTEGER NOT NULL, 
	at DATETIME NOT NULL, 
	actor TEXT NOT NULL, 
	action TEXT NOT NULL, 
	alert_id BIGINT, 
	verdict TEXT, 
	note TEXT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "audit_entries" VALUES(1,'2027-01-02 06:34:02','operator','give_verdict',1,'confirmed','A synthetic case');
CREATE TABLE awaited_batches (
	batch_id TEXT NOT NULL, 
	frame_id INTEGER NOT NULL, 
	day INTEGER NOT NULL
);
CREATE TABLE batches (
	id TEXT NOT NULL, 
	arrived_at DATETIME NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "batches" VALUES('f84753355a2241de9cfb501b0c44e091','2027-01-02 06:33:59');
CREATE TABLE corrections (
	author TEXT NOT NULL, 
	"key" TEXT NOT NULL, 
	label TEXT NOT NULL, 
	PRIMARY KEY (author, "key")
);
CREATE TABLE day_volumes (
	frame_id INTEGER NOT NULL, 
	day DATE NOT NULL, 
	posts BIGINT NOT NULL, 
	PRIMARY KEY (frame_id, day)
);
INSERT INTO "day_volumes" VALUES(1,'2024-01-02',1);
INSERT INTO "day_volumes" VALUES(1,'2024-01-04',1);
INSERT INTO "day_volumes" VALUES(1,'2024-01-03',1);
INSERT INTO "day_volumes" VALUES(1,'2024-01-01',41);
CREATE TABLE dirty_days (
	frame_id INTEGER NOT NULL, 
	day INTEGER NOT NULL
);
CREATE TABLE episodes (
	alert_id BIGINT NOT NULL, 
	case_id BIGINT NOT NULL, 
	author TEXT NOT NULL, 
	syndrome TEXT NOT NULL, 
	onset DATETIME NOT NULL, 
	raised_at DATETIME NOT NULL, 
	last_positive_at DATETIME NOT NULL, 
	last_positive_key TEXT NOT NULL, 
	reason TEXT NOT NULL, 
	priority TEXT NOT NULL, 
	region TEXT NOT NULL, 
	model TEXT NOT NULL, 
	standing BOOLEAN NOT NULL, 
	quiet BOOLEAN NOT NULL, 
	verdict TEXT, 
	assignee TEXT, 
	created_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, 
	seq BIGINT NOT NULL, 
	PRIMARY KEY (alert_id)
);
INSERT INTO "episodes" VALUES(1,1,'eba6cf374756fd28','depression','2024-01-01 00:00:00','2024-01-02 00:00:00','2024-01-04 00:00:00','180e0763784de34e','2 of 2 posts in 60 days reported depression, on 2 different days','normal','unknown','cnn-bigru-0c9b0f23',1,0,'confirmed',NULL,'2027-01-02 06:33:59','2027-01-02 06:34:02',2);
CREATE TABLE evidence (
	author TEXT NOT NULL, 
	"key" TEXT NOT NULL, 
	text TEXT NOT NULL, 
	arrived_at BIGINT NOT NULL, 
	PRIMARY KEY (author, "key")
);
INSERT INTO "evidence" VALUES('03f4f99c8ba8e9d5','7189650018206ed7','My depression is really bad again and I can''t get out of bed',1798871639);
INSERT INTO "evidence" VALUES('0e83b2227ba0c5d4','10d995fda01e74c5','My depression is really bad again and I can''t get out of bed',1798871639);
INSERT INTO "evidence" VALUES('14a0062dfdbe7d5c','e6203ca181e6d9f1','My depression is really bad again and I can''t get out of bed',1798871639);
INSERT INTO "evidence" VALUES('25a223a94a3fc801','5ab18402ebda7fef','My depression is really bad again and I can''t get out of bed',1798871639);
INSERT INTO "evidence" VALUES('4f4ef4016b3e2427','6da60621c3419395','My depression is really bad again and I can''t get out of bed',1798871639);
INSERT INTO "evidence" VALUES('5b2dd234cc0cff8d','9baeead08adff4b4','My depression is really bad again and I can''t get out of bed',1798871639);
INSERT INTO "evidence" VALUES('ad5c07d6c61848d2','4d8d2df593815832','My depression is really bad again and I can''t get out of bed',1798871639);
INSERT INTO "evidence" VALUES('b0447f0d5366f8eb','c5a01184e4f68d37','My depression is really bad again and I can''t get out of bed',1798871639);
INSERT INTO "evidence" VALUES('c3e480d5ecb7e6c8','9d03d57c3f56fc17','My depression is really bad again and I can''t get out of bed',1798871639);
INSERT INTO "evidence" VALUES('d461b0c247dfe4c5','e9c664104c313791','My depression is really bad again and I can''t get out of bed',1798871639);
INSERT INTO "evidence" VALUES('d7ca68454508727a','66dc5e3e0589506f','My depression is really bad again and I can''t get out of bed',1798871639);
INSERT INTO "evidence" VALUES('e4364cc461cc93a9','32920f7992a7d2b1','My depression is really bad again and I can''t get out of bed',1798871639);
INSERT INTO "evidence" VALUES('e82b1ed446d73813','57fd4fc538e4738d','My depression is really bad again and I can''t get out of bed',1798871639);
INSERT INTO "evidence" VALUES('e95edbf89918840e','2e4c292737119e72','My depression is really bad again and I can''t get out of bed',1798871639);
INSERT INTO "evidence" VALUES('eba6cf374756fd28','180e0763784de34e','Struggling with my depression this week, I just want the pain to stop',1798871639);
INSERT INTO "evidence" VALUES('eba6cf374756fd28','ab996e7de7d3f19b','I am so tired of being depressed every single day, I hate myself',1798871639);
INSERT INTO "evidence" VALUES('eba6cf374756fd28','ae2077580e14c086','My depression is really bad again and I can''t get out of bed',1798871639);
INSERT INTO "evidence" VALUES('eba6cf374756fd28','d264d87d878e18cd','I feel so depressed and hopeless, I have been crying all night',1798871639);
INSERT INTO "evidence" VALUES('f8b85254f6b9498c','403113201b828fad','My depression is really bad again and I can''t get out of bed',1798871639);
CREATE TABLE frames (
	id INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	aggregate_only BOOLEAN NOT NULL, 
	"query" TEXT, 
	PRIMARY KEY (id), 
	UNIQUE (name)
);
INSERT INTO "frames" VALUES(1,'files',0,NULL);
CREATE TABLE headcounts (
	frame_id INTEGER NOT NULL, 
	unit TEXT NOT NULL, 
	start DATE NOT NULL, 
	region TEXT NOT NULL, 
	first_model INTEGER NOT NULL, 
	last_model INTEGER NOT NULL, 
	active BIGINT NOT NULL, 
	posts BIGINT NOT NULL, 
	depression BIGINT NOT NULL, 
	anxiety BIGINT NOT NULL, 
	depressed_mood BIGINT NOT NULL, 
	disturbed_sleep BIGINT NOT NULL, 
	fatigue BIGINT NOT NULL, 
	loss_of_interest BIGINT NOT NULL, 
	guilt BIGINT NOT NULL, 
	poor_concentration BIGINT NOT NULL, 
	appetite_change BIGINT NOT NULL, 
	suicidal_thoughts BIGINT NOT NULL, 
	worry BIGINT NOT NULL, 
	panic_attack BIGINT NOT NULL, 
	diagnosis_or_treatment BIGINT NOT NULL, 
	confidence DOUBLE NOT NULL, 
	unfamiliar DOUBLE NOT NULL, 
	PRIMARY KEY (frame_id, unit, start, region)
)
 WITHOUT ROWID

;
INSERT INTO "headcounts" VALUES(1,'day','2024-01-01','unknown',1,1,41,41,16,0,16,0,0,0,0,0,0,0,0,0,0,1.59587180000000063984e+01,0.0);
INSERT INTO "headcounts" VALUES(1,'day','2024-01-02','unknown',1,1,1,1,1,0,1,0,0,0,0,0,0,0,0,0,0,0.965425,0.0);
INSERT INTO "headcounts" VALUES(1,'day','2024-01-03','unknown',1,1,1,1,1,0,1,0,0,0,0,0,0,0,0,0,0,0.978051,0.0);
INSERT INTO "headcounts" VALUES(1,'day','2024-01-04','unknown',1,1,1,1,1,0,1,0,0,0,0,0,0,0,0,0,0,0.970613,0.0);
INSERT INTO "headcounts" VALUES(1,'week','2024-01-01','unknown',1,1,41,44,16,0,16,0,0,0,0,0,0,0,0,0,0,1.59523167500000067069e+01,0.0);
CREATE TABLE heartbeats (
	component TEXT NOT NULL, 
	seen_at DATETIME NOT NULL, 
	overdue_at DATETIME, 
	healthy BOOLEAN NOT NULL, 
	detail TEXT NOT NULL, 
	PRIMARY KEY (component)
);
INSERT INTO "heartbeats" VALUES('job:rollup','2027-01-02 06:34:00',NULL,1,'rebuilt 4 days');
INSERT INTO "heartbeats" VALUES('job:detection','2027-01-02 06:34:02',NULL,1,'0 signals');
INSERT INTO "heartbeats" VALUES('job:retention','2027-01-02 06:34:02',NULL,1,'expired 0 texts and sealed 0 weeks');
CREATE TABLE installation (
	id INTEGER NOT NULL, 
	key_fingerprint TEXT, 
	name TEXT, 
	last_seq BIGINT NOT NULL, 
	needs_scrub BOOLEAN, 
	PRIMARY KEY (id)
);
INSERT INTO "installation" VALUES(1,'2c3767eca98640cc','ba13a23b3579449fa7efb5b8abca891c',2,NULL);
CREATE TABLE job_entries (
	id INTEGER NOT NULL, 
	job TEXT NOT NULL, 
	started_at DATETIME NOT NULL, 
	finished_at DATETIME, 
	status TEXT NOT NULL, 
	detail TEXT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "job_entries" VALUES(1,'rollup','2027-01-02 06:33:59','2027-01-02 06:34:00','ok','rebuilt 4 days');
INSERT INTO "job_entries" VALUES(2,'detection','2027-01-02 06:34:00','2027-01-02 06:34:02','ok','0 signals');
INSERT INTO "job_entries" VALUES(3,'retention','2027-01-02 06:34:02','2027-01-02 06:34:02','ok','expired 0 texts and sealed 0 weeks');
CREATE TABLE ledger_entries (
	frame_id INTEGER NOT NULL, 
	outcome TEXT NOT NULL, 
	reason TEXT NOT NULL, 
	count BIGINT NOT NULL, 
	recorded_at DATETIME NOT NULL
);
INSERT INTO "ledger_entries" VALUES(1,'stored','',44,'2027-01-02 06:33:59');
CREATE TABLE models (
	id INTEGER NOT NULL, 
	version TEXT NOT NULL, 
	sensitivity DOUBLE NOT NULL, 
	specificity DOUBLE NOT NULL, 
	error_rates JSON NOT NULL, 
	PRIMARY KEY (id), 
	UNIQUE (version)
);
INSERT INTO "models" VALUES(1,'cnn-bigru-0c9b0f23',0.8002,0.9385,'{"anxiety": {"sensitivity": 0.7694, "specificity": 0.9913, "positives": 229.1754, "negatives": 1435.768}, "depressed_mood": {"sensitivity": 0.6633, "specificity": 0.9677, "positives": 245.197, "negatives": 1421.3694}, "depression": {"sensitivity": 0.7643, "specificity": 0.9415, "positives": 619.8083, "negatives": 1188.2109}, "diagnosis_or_treatment": {"sensitivity": 0.5699, "specificity": 0.9947, "positives": 74.0989, "negatives": 1537.0875}, "disturbed_sleep": {"sensitivity": 0.762, "specificity": 0.9968, "positives": 54.942, "negatives": 1535.0854}, "fatigue": {"sensitivity": 0.6923, "specificity": 0.994, "positives": 50.8621, "negatives": 1533.7835}, "suicidal_thoughts": {"sensitivity": 0.513, "specificity": 0.9974, "positives": 50.4443, "negatives": 1550.6384}, "worry": {"sensitivity": 0.7915, "specificity": 0.9845, "positives": 131.4641, "negatives": 1499.8046}}');
CREATE TABLE notice_cursors (
	destination TEXT NOT NULL, 
	seq BIGINT NOT NULL, 
	sent_at DATETIME, 
	PRIMARY KEY (destination)
);
CREATE TABLE notices (
	seq BIGINT NOT NULL, 
	created_at DATETIME NOT NULL, 
	alert_id BIGINT, 
	summary TEXT NOT NULL, 
	PRIMARY KEY (seq)
);
CREATE TABLE periods (
	frame_id INTEGER NOT NULL, 
	unit TEXT NOT NULL, 
	start DATE NOT NULL, 
	coverage TEXT NOT NULL, 
	sampled_fraction DOUBLE, 
	PRIMARY KEY (frame_id, unit, start)
);
INSERT INTO "periods" VALUES(1,'day','2024-01-03','partial',NULL);
INSERT INTO "periods" VALUES(1,'day','2024-01-04','complete',NULL);
INSERT INTO "periods" VALUES(1,'day','2024-01-01','complete',NULL);
INSERT INTO "periods" VALUES(1,'day','2024-01-02','partial',NULL);
INSERT INTO "periods" VALUES(1,'week','2024-01-01','partial',NULL);
INSERT INTO "periods" VALUES(1,'month','2024-01-01','partial',NULL);
CREATE TABLE posts (
	author TEXT NOT NULL, 
	"key" TEXT NOT NULL, 
	at BIGINT NOT NULL, 
	revision BIGINT NOT NULL, 
	confidence DOUBLE NOT NULL, 
	fingerprint BIGINT, 
	cues INTEGER NOT NULL, 
	personal INTEGER NOT NULL, 
	symptoms INTEGER NOT NULL, 
	unfamiliar INTEGER NOT NULL, 
	model_id INTEGER NOT NULL, 
	depression BOOLEAN NOT NULL, 
	anxiety BOOLEAN NOT NULL, 
	region TEXT NOT NULL, 
	PRIMARY KEY (author, "key")
)
 WITHOUT ROWID

;
INSERT INTO "posts" VALUES('01cf487c13076912','17d74c0d81d10d4f',1704067200,84909381,1.12139999999999462332e-02,NULL,0,186,0,0,1,0,0,'unknown');
INSERT INTO "posts" VALUES('03f4f99c8ba8e9d5','7189650018206ed7',1704067200,333273214,0.979898,1368246601594705892,32768,492,1,0,1,1,0,'unknown');
INSERT INTO "posts" VALUES('05519c6e25e110ba','11b7505f78da2028',1704067200,84909381,1.12139999999999462332e-02,NULL,0,186,0,0,1,0,0,'unknown');
INSERT INTO "posts" VALUES('0b0ef0053e6f1a6c','f386cec25f0e76e0',1704067200,84909381,1.12139999999999462332e-02,NULL,0,186,0,0,1,0,0,'unknown');
INSERT INTO "posts" VALUES('0e83b2227ba0c5d4','10d995fda01e74c5',1704067200,333273214,0.979898,1368246601594705892,32768,492,1,0,1,1,0,'unknown');
INSERT INTO "posts" VALUES('0e93b2d95cdf4c27','ad1d7351c10b9e72',1704067200,84909381,1.12139999999999462332e-02,NULL,0,186,0,0,1,0,0,'unknown');
INSERT INTO "posts" VALUES('14a0062dfdbe7d5c','e6203ca181e6d9f1',1704067200,333273214,0.979898,1368246601594705892,32768,492,1,0,1,1,0,'unknown');
INSERT INTO "posts" VALUES('25a223a94a3fc801','5ab18402ebda7fef',1704067200,333273214,0.979898,1368246601594705892,32768,492,1,0,1,1,0,'unknown');
INSERT INTO "posts" VALUES('2c8ee5c510a0ab06','b6b68234dda0e71c',1704067200,84909381,1.12139999999999462332e-02,NULL,0,186,0,0,1,0,0,'unknown');
INSERT INTO "posts" VALUES('38690c4c9f3e8509','ed40550d3d558a25',1704067200,84909381,1.12139999999999462332e-02,NULL,0,186,0,0,1,0,0,'unknown');
INSERT INTO "posts" VALUES('3d43d965ae234ed2','37cd08b86302a5b7',1704067200,84909381,1.12139999999999462332e-02,NULL,0,186,0,0,1,0,0,'unknown');
INSERT INTO "posts" VALUES('4f4ef4016b3e2427','6da60621c3419395',1704067200,333273214,0.979898,1368246601594705892,32768,492,1,0,1,1,0,'unknown');
INSERT INTO "posts" VALUES('4f631d9773a152a2','1ca0b5ca9d896784',1704067200,84909381,1.12139999999999462332e-02,NULL,0,186,0,0,1,0,0,'unknown');
INSERT INTO "posts" VALUES('501f6940dc4fa4ec','47285f7741f966af',1704067200,84909381,1.12139999999999462332e-02,NULL,0,186,0,0,1,0,0,'unknown');
INSERT INTO "posts" VALUES('5b2dd234cc0cff8d','9baeead08adff4b4',1704067200,333273214,0.979898,1368246601594705892,32768,492,1,0,1,1,0,'unknown');
INSERT INTO "posts" VALUES('61e6b3f8796dcd0e','0a16997f9ee43562',1704067200,84909381,1.12139999999999462332e-02,NULL,0,186,0,0,1,0,0,'unknown');
INSERT INTO "posts" VALUES('6e7a52b83c1e3a21','62415bd0ea174fcc',1704067200,84909381,1.12139999999999462332e-02,NULL,0,186,0,0,1,0,0,'unknown');
INSERT INTO "posts" VALUES('824359f22d6abe17','073c69979923b12a',1704067200,84909381,1.12139999999999462332e-02,NULL,0,186,0,0,1,0,0,'unknown');
INSERT INTO "posts" VALUES('96ede49914d2fc9f','7f9881a4bcf316b8',1704067200,84909381,1.12139999999999462332e-02,NULL,0,186,0,0,1,0,0,'unknown');
INSERT INTO "posts" VALUES('9aec1681d737af27','06026894dd88fdf8',1704067200,84909381,1.12139999999999462332e-02,NULL,0,186,0,0,1,0,0,'unknown');
INSERT INTO "posts" VALUES('9c92b92ad5284602','071358530e71e1d0',1704067200,84909381,1.12139999999999462332e-02,NULL,0,186,0,0,1,0,0,'unknown');
INSERT INTO "posts" VALUES('ac49d5ad09d4d823','62fce5d6667515b2',1704067200,84909381,1.12139999999999462332e-02,NULL,0,186,0,0,1,0,0,'unknown');
INSERT INTO "posts" VALUES('ad5c07d6c61848d2','4d8d2df593815832',1704067200,333273214,0.979898,1368246601594705892,32768,492,1,0,1,1,0,'unknown');
INSERT INTO "posts" VALUES('ae75301be55eee46','0e0fb3a1e372ceb5',1704067200,84909381,1.12139999999999462332e-02,NULL,0,186,0,0,1,0,0,'unknown');
INSERT INTO "posts" VALUES('b0447f0d5366f8eb','c5a01184e4f68d37',1704067200,333273214,0.979898,1368246601594705892,32768,492,1,0,1,1,0,'unknown');
INSERT INTO "posts" VALUES('b2fe8713b4d5fc4b','925d40f0514907b0',1704067200,84909381,1.12139999999999462332e-02,NULL,0,186,0,0,1,0,0,'unknown');
INSERT INTO "posts" VALUES('bd3ce13ed0716205','f40c17387ab862ed',1704067200,84909381,1.12139999999999462332e-02,NULL,0,186,0,0,1,0,0,'unknown');
INSERT INTO "posts" VALUES('bfc64bdfd770c7c3','7f15d2490798ac24',1704067200,84909381,1.12139999999999462332e-02,NULL,0,186,0,0,1,0,0,'unknown');
INSERT INTO "posts" VALUES('c3e480d5ecb7e6c8','9d03d57c3f56fc17',1704067200,333273214,0.979898,1368246601594705892,32768,492,1,0,1,1,0,'unknown');
INSERT INTO "posts" VALUES('d461b0c247dfe4c5','e9c664104c313791',1704067200,333273214,0.979898,1368246601594705892,32768,492,1,0,1,1,0,'unknown');
INSERT INTO "posts" VALUES('d4e8041170811660','ac98de72278e1368',1704067200,84909381,1.12139999999999462332e-02,NULL,0,186,0,0,1,0,0,'unknown');
INSERT INTO "posts" VALUES('d7ca68454508727a','66dc5e3e0589506f',1704067200,333273214,0.979898,1368246601594705892,32768,492,1,0,1,1,0,'unknown');
INSERT INTO "posts" VALUES('dd3969345691ecab','fbad1299660ca2d8',1704067200,84909381,1.12139999999999462332e-02,NULL,0,186,0,0,1,0,0,'unknown');
INSERT INTO "posts" VALUES('e4364cc461cc93a9','32920f7992a7d2b1',1704067200,333273214,0.979898,1368246601594705892,32768,492,1,0,1,1,0,'unknown');
INSERT INTO "posts" VALUES('e549b455ce3f4dad','ef299b81b8da1f8d',1704067200,84909381,1.12139999999999462332e-02,NULL,0,186,0,0,1,0,0,'unknown');
INSERT INTO "posts" VALUES('e82b1ed446d73813','57fd4fc538e4738d',1704067200,333273214,0.979898,1368246601594705892,32768,492,1,0,1,1,0,'unknown');
INSERT INTO "posts" VALUES('e95edbf89918840e','2e4c292737119e72',1704067200,333273214,0.979898,1368246601594705892,32768,492,1,0,1,1,0,'unknown');
INSERT INTO "posts" VALUES('eba6cf374756fd28','180e0763784de34e',1704326400,292357671,0.970613,839477547054548566,32768,492,1,0,1,1,0,'unknown');
INSERT INTO "posts" VALUES('eba6cf374756fd28','ab996e7de7d3f19b',1704240000,377077806,0.978051,2396811774686373981,32768,492,1,0,1,1,0,'unknown');
INSERT INTO "posts" VALUES('eba6cf374756fd28','ae2077580e14c086',1704067200,333273214,0.979898,1368246601594705892,32768,492,1,0,1,1,0,'unknown');
INSERT INTO "posts" VALUES('eba6cf374756fd28','d264d87d878e18cd',1704153600,202912287,0.965425,-5393418366616574040,32768,492,1,0,1,1,0,'unknown');
INSERT INTO "posts" VALUES('ecf7e28eb581beb7','77b4718277a20558',1704067200,84909381,1.12139999999999462332e-02,NULL,0,186,0,0,1,0,0,'unknown');
INSERT INTO "posts" VALUES('f8b85254f6b9498c','403113201b828fad',1704067200,333273214,0.979898,1368246601594705892,32768,492,1,0,1,1,0,'unknown');
INSERT INTO "posts" VALUES('fdb0e4449f2e2ed5','6088b3a4ac606a39',1704067200,84909381,1.12139999999999462332e-02,NULL,0,186,0,0,1,0,0,'unknown');
CREATE TABLE rates (
	frame_id INTEGER NOT NULL, 
	unit TEXT NOT NULL, 
	start DATE NOT NULL, 
	known_until DATE NOT NULL, 
	region TEXT NOT NULL, 
	measure TEXT NOT NULL, 
	known_from DATE NOT NULL, 
	active_authors BIGINT, 
	positive_authors BIGINT, 
	rate DOUBLE, 
	rate_low DOUBLE, 
	rate_high DOUBLE, 
	change DOUBLE, 
	corrected DOUBLE, 
	corrected_low DOUBLE, 
	corrected_high DOUBLE, 
	reliability TEXT, 
	suppressed_because TEXT, 
	coverage TEXT NOT NULL, 
	series_break TEXT, 
	model TEXT, 
	PRIMARY KEY (frame_id, unit, start, known_until, region, measure)
)
 WITHOUT ROWID

;
INSERT INTO "rates" VALUES(1,'day','2024-01-01','9999-12-31','all','anxiety','2027-01-02',40,0,0.0,0.0,0.08762,NULL,0.0,0.0,0.12571,'unreliable',NULL,'complete',NULL,'cnn-bigru-0c9b0f23');
INSERT INTO "rates" VALUES(1,'day','2024-01-01','9999-12-31','all','depressed_mood','2027-01-02',40,15,0.375,0.24223,0.52968,NULL,0.54311,0.32604,0.79632,'unreliable',NULL,'complete',NULL,'cnn-bigru-0c9b0f23');
INSERT INTO "rates" VALUES(1,'day','2024-01-01','9999-12-31','all','depression','2027-01-02',40,15,0.375,0.24223,0.52968,NULL,0.44843,0.25788,0.67001,'unreliable',NULL,'complete',NULL,'cnn-bigru-0c9b0f23');
INSERT INTO "rates" VALUES(1,'day','2024-01-01','9999-12-31','all','diagnosis_or_treatment','2027-01-02',40,0,0.0,0.0,0.08762,NULL,0.0,0.0,0.17616,'unreliable',NULL,'complete',NULL,'cnn-bigru-0c9b0f23');
INSERT INTO "rates" VALUES(1,'day','2024-01-01','9999-12-31','all','disturbed_sleep','2027-01-02',40,0,0.0,0.0,0.08762,NULL,0.0,0.0,0.13474,'unreliable',NULL,'complete',NULL,'cnn-bigru-0c9b0f23');
INSERT INTO "rates" VALUES(1,'day','2024-01-01','9999-12-31','all','fatigue','2027-01-02',40,0,0.0,0.0,0.08762,NULL,0.0,0.0,0.14485,'unreliable',NULL,'complete',NULL,'cnn-bigru-0c9b0f23');
INSERT INTO "rates" VALUES(1,'day','2024-01-01','9999-12-31','all','suicidal_thoughts','2027-01-02',40,0,0.0,0.0,0.08762,NULL,0.0,0.0,0.20061,'unreliable',NULL,'complete',NULL,'cnn-bigru-0c9b0f23');
INSERT INTO "rates" VALUES(1,'day','2024-01-01','9999-12-31','all','worry','2027-01-02',40,0,0.0,0.0,0.08762,NULL,0.0,0.0,0.11493,'unreliable',NULL,'complete',NULL,'cnn-bigru-0c9b0f23');
INSERT INTO "rates" VALUES(1,'day','2024-01-01','9999-12-31','unknown','anxiety','2027-01-02',40,0,0.0,0.0,0.08762,NULL,0.0,0.0,0.12571,'unreliable',NULL,'complete',NULL,'cnn-bigru-0c9b0f23');
INSERT INTO "rates" VALUES(1,'day','2024-01-01','9999-12-31','unknown','depressed_mood','2027-01-02',40,15,0.375,0.24223,0.52968,NULL,0.54311,0.32604,0.79632,'unreliable',NULL,'complete',NULL,'cnn-bigru-0c9b0f23');
INSERT INTO "rates" VALUES(1,'day','2024-01-01','9999-12-31','unknown','depression','2027-01-02',40,15,0.375,0.24223,0.52968,NULL,0.44843,0.25788,0.67001,'unreliable',NULL,'complete',NULL,'cnn-bigru-0c9b0f23');
INSERT INTO "rates" VALUES(1,'day','2024-01-01','9999-12-31','unknown','diagnosis_or_treatment','2027-01-02',40,0,0.0,0.0,0.08762,NULL,0.0,0.0,0.17616,'unreliable',NULL,'complete',NULL,'cnn-bigru-0c9b0f23');
INSERT INTO "rates" VALUES(1,'day','2024-01-01','9999-12-31','unknown','disturbed_sleep','2027-01-02',40,0,0.0,0.0,0.08762,NULL,0.0,0.0,0.13474,'unreliable',NULL,'complete',NULL,'cnn-bigru-0c9b0f23');
INSERT INTO "rates" VALUES(1,'day','2024-01-01','9999-12-31','unknown','fatigue','2027-01-02',40,0,0.0,0.0,0.08762,NULL,0.0,0.0,0.14485,'unreliable',NULL,'complete',NULL,'cnn-bigru-0c9b0f23');
INSERT INTO "rates" VALUES(1,'day','2024-01-01','9999-12-31','unknown','suicidal_thoughts','2027-01-02',40,0,0.0,0.0,0.08762,NULL,0.0,0.0,0.20061,'unreliable',NULL,'complete',NULL,'cnn-bigru-0c9b0f23');
INSERT INTO "rates" VALUES(1,'day','2024-01-01','9999-12-31','unknown','worry','2027-01-02',40,0,0.0,0.0,0.08762,NULL,0.0,0.0,0.11493,'unreliable',NULL,'complete',NULL,'cnn-bigru-0c9b0f23');
INSERT INTO "rates" VALUES(1,'day','2024-01-02','9999-12-31','all','anxiety','2027-01-02',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'1 to 10 active authors','partial',NULL,'cnn-bigru-0c9b0f23');
INSERT INTO "rates" VALUES(1,'day','2024-01-02','9999-12-31','all','depressed_mood','2027-01-02',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'1 to 10 active authors','partial',NULL,'cnn-bigru-0c9b0f23');
INSERT INTO "rates" VALUES(1,'day','2024-01-02','9999-12-31','all','depression','2027-01-02',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'1 to 10 active authors','partial',NULL,'cnn-bigru-0c9b0f23');
INSERT INTO "rates" VALUES(1,'day','2024-01-02','9999-12-31','all','diagnosis_or_treatment','2027-01-02',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'1 to 10 active authors','partial',NULL,'cnn-bigru-0c9b0f23');
INSERT INTO "rates" VALUES(1,'day','2024-01-02','9999-12-31','all','disturbed_sleep','2027-01-02',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'1 to 10 active authors','partial',NULL,'cnn-bigru-0c9b0f23');
INSERT INTO "rates" VALUES(1,'day','2024-01-02','9999-12-31','all','fatigue','2027-01-02',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'1 to 10 active authors','partial',NULL,'cnn-bigru-0c9b0f23');
INSERT INTO "rates" VALUES(1,'day','2024-01-02','9999-12-31','all','suicidal_thoughts','2027-01-02',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'1 to 10 active authors','partial',NULL,'cnn-bigru-0c9b0f23');
INSERT INTO "rates" VALUES(1,'day','2024-01-02','9999-12-31','all','worry','2027-01-02',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'1 to 10 active authors','partial',NULL,'cnn-bigru-0c9b0f23');
INSERT INTO "rates" VALUES(1,'day','2024-01-02','9999-12-31','unknown','anxiety','2027-01-02',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'1 to 10 active authors','partial',NULL,'cnn-bigru-0c9b0f23');
INSERT INTO "rates" VALUES(1,'day','2024-01-02','9999-12-31','unknown','depression','2027-01-02',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'1 to 10 active authors','partial',NULL,'cnn-bigru-0c9b0f23');
INSERT INTO "rates" VALUES(1,'day','2024-01-03','9999-12-31','all','anxiety','2027-01-02',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'1 to 10 active authors','partial',NULL,'cnn-bigru-0c9b0f23');
INSERT INTO "rates" VALUES(1,'day','2024-01-03','9999-12-31','all','depressed_mood','2027-01-02',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'1 to 10 active authors','partial',NULL,'cnn-bigru-0c9b0f23');
INSERT INTO "rates" VALUES(1,'day','2024-01-03','9999-12-31','all','depression','2027-01-02',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'1 to 10 active authors','partial',NULL,'cnn-bigru-0c9b0f23');
INSERT INTO "rates" VALUES(1,'day','2024-01-03','9999-12-31','all','diagnosis_or_treatment','2027-01-02',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'1 to 10 active authors','partial',NULL,'cnn-bigru-0c9b0f23');
INSERT INTO "rates" VALUES(1,'day','2024-01-03','9999-12-31','all','disturbed_sleep','2027-01-02',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'1 to 10 active authors','partial',NULL,'cnn-bigru-0c9b0f23');
INSERT INTO "rates" VALUES(1,'day','2024-01-03','9999-12-31','all','fatigue','2027-01-02',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'1 to 10 active authors','partial',NULL,'cnn-bigru-0c9b0f23');
INSERT INTO "rates" VALUES(1,'day','2024-01-03','9999-12-31','all','suicidal_thoughts','2027-01-02',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'1 to 10 active authors','partial',NULL,'cnn-bigru-0c9b0f23');
INSERT INTO "rates" VALUES(1,'day','2024-01-03','9999-12-31','all','worry','2027-01-02',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'1 to 10 active authors','partial',NULL,'cnn-bigru-0c9b0f23');
INSERT INTO "rates" VALUES(1,'day','2024-01-03','9999-12-31','unknown','anxiety','2027-01-02',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'1 to 10 active authors','partial',NULL,'cnn-bigru-0c9b0f23');
INSERT INTO "rates" VALUES(1,'day','2024-01-03','9999-12-31','unknown','depression','2027-01-02',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'1 to 10 active authors','partial',NULL,'cnn-bigru-0c9b0f23');
INSERT INTO "rates" VALUES(1,'day','2024-01-04','9999-12-31','all','anxiety','2027-01-02',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'1 to 10 active authors','complete',NULL,'cnn-bigru-0c9b0f23');
INSERT INTO "rates" VALUES(1,'day','2024-01-04','9999-12-31','all','depressed_mood','2027-01-02',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'1 to 10 active authors','complete',NULL,'cnn-bigru-0c9b0f23');
INSERT INTO "rates" VALUES(1,'day','2024-01-04','9999-12-31','all','depression','2027-01-02',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'1 to 10 active authors','complete',NULL,'cnn-bigru-0c9b0f23');
INSERT INTO "rates" VALUES(1,'day','2024-01-04','9999-12-31','all','diagnosis_or_treatment','2027-01-02',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'1 to 10 active authors','complete',NULL,'cnn-bigru-0c9b0f23');
INSERT INTO "rates" VALUES(1,'day','2024-01-04','9999-12-31','all','disturbed_sleep','2027-01-02',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'1 to 10 active authors','complete',NULL,'cnn-bigru-0c9b0f23');
INSERT INTO "rates" VALUES(1,'day','2024-01-04','9999-12-31','all','fatigue','2027-01-02',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'1 to 10 active authors','complete',NULL,'cnn-bigru-0c9b0f23');
INSERT INTO "rates" VALUES(1,'day','2024-01-04','9999-12-31','all','suicidal_thoughts','2027-01-02',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'1 to 10 active authors','complete',NULL,'cnn-bigru-0c9b0f23');
INSERT INTO "rates" VALUES(1,'day','2024-01-04','9999-12-31','all','worry','2027-01-02',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'1 to 10 active authors','complete',NULL,'cnn-bigru-0c9b0f23');
INSERT INTO "rates" VALUES(1,'day','2024-01-04','9999-12-31','unknown','anxiety','2027-01-02',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'1 to 10 active authors','complete',NULL,'cnn-bigru-0c9b0f23');
INSERT INTO "rates" VALUES(1,'day','2024-01-04','9999-12-31','unknown','depression','2027-01-02',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'1 to 10 active authors','complete',NULL,'cnn-bigru-0c9b0f23');
INSERT INTO "rates" VALUES(1,'month','2024-01-01','9999-12-31','all','anxiety','2027-01-02',40,0,0.0,0.0,0.08762,NULL,0.0,0.0,0.12327,'unreliable',NULL,'partial',NULL,'cnn-bigru-0c9b0f23');
INSERT INTO "rates" VALUES(1,'month','2024-01-01','9999-12-31','all','depressed_mood','2027-01-02',40,15,0.375,0.24223,0.52968,NULL,0.53126,0.31719,0.7808,'unreliable',NULL,'partial',NULL,'cnn-bigru-0c9b0f23');
INSERT INTO "rates" VALUES(1,'month','2024-01-01','9999-12-31','all','depression','2027-01-02',40,15,0.375,0.24223,0.52968,NULL,0.43829,0.24868,0.65856,'unreliable',NULL,'partial',NULL,'cnn-bigru-0c9b0f23');
INSERT INTO "rates" VALUES(1,'month','2024-01-01','9999-12-31','all','diagnosis_or_treatment','2027-01-02',40,0,0.0,0.0,0.08762,NULL,0.0,0.0,0.17158,'unreliable',NULL,'partial',NULL,'cnn-bigru-0c9b0f23');
INSERT INTO "rates" VALUES(1,'month','2024-01-01','9999-12-31','all','disturbed_sleep','2027-01-02',40,0,0.0,0.0,0.08762,NULL,0.0,0.0,0.13269,'unreliable',NULL,'partial',NULL,'cnn-bigru-0c9b0f23');
INSERT INTO "rates" VALUES(1,'month','2024-01-01','9999-12-31','all','fatigue','2027-01-02',40,0,0.0,0.0,0.08762,NULL,0.0,0.0,0.1418,'unreliable',NULL,'partial',NULL,'cnn-bigru-0c9b0f23');
INSERT INTO "rates" VALUES(1,'month','2024-01-01','9999-12-31','all','suicidal_thoughts','2027-01-02',40,0,0.0,0.0,0.08762,NULL,0.0,0.0,0.19531,'unreliable',NULL,'partial',NULL,'cnn-bigru-0c9b0f23');
INSERT INTO "rates" VALUES(1,'month','2024-01-01','9999-12-31','all','worry','2027-01-02',40,0,0.0,0.0,0.08762,NULL,0.0,0.0,0.11199,'unreliable',NULL,'partial',NULL,'cnn-bigru-0c9b0f23');
INSERT INTO "rates" VALUES(1,'month','2024-01-01','9999-12-31','unknown','anxiety','2027-01-02',40,0,0.0,0.0,0.08762,NULL,0.0,0.0,0.12327,'unreliable',NULL,'partial',NULL,'cnn-bigru-0c9b0f23');
INSERT INTO "rates" VALUES(1,'month','2024-01-01','9999-12-31','unknown','depressed_mood','2027-01-02',40,15,0.375,0.24223,0.52968,NULL,0.53126,0.31719,0.7808,'unreliable',NULL,'partial',NULL,'cnn-bigru-0c9b0f23');
INSERT INTO "rates" VALUES(1,'month','2024-01-01','9999-12-31','unknown','depression','2027-01-02',40,15,0.375,0.24223,0.52968,NULL,0.43829,0.24868,0.65856,'unreliable',NULL,'partial',NULL,'cnn-bigru-0c9b0f23');
INSERT INTO "rates" VALUES(1,'month','2024-01-01','9999-12-31','unknown','diagnosis_or_treatment','2027-01-02',40,0,0.0,0.0,0.08762,NULL,0.0,0.0,0.17158,'unreliable',NULL,'partial',NULL,'cnn-bigru-0c9b0f23');
INSERT INTO "rates" VALUES(1,'month','2024-01-01','9999-12-31','unknown','disturbed_sleep','2027-01-02',40,0,0.0,0.0,0.08762,NULL,0.0,0.0,0.13269,'unreliable',NULL,'partial',NULL,'cnn-bigru-0c9b0f23');
INSERT INTO "rates" VALUES(1,'month','2024-01-01','9999-12-31','unknown','fatigue','2027-01-02',40,0,0.0,0.0,0.08762,NULL,0.0,0.0,0.1418,'unreliable',NULL,'partial',NULL,'cnn-bigru-0c9b0f23');
INSERT INTO "rates" VALUES(1,'month','2024-01-01','9999-12-31','unknown','suicidal_thoughts','2027-01-02',40,0,0.0,0.0,0.08762,NULL,0.0,0.0,0.19531,'unreliable',NULL,'partial',NULL,'cnn-bigru-0c9b0f23');
INSERT INTO "rates" VALUES(1,'month','2024-01-01','9999-12-31','unknown','worry','2027-01-02',40,0,0.0,0.0,0.08762,NULL,0.0,0.0,0.11199,'unreliable',NULL,'partial',NULL,'cnn-bigru-0c9b0f23');
INSERT INTO "rates" VALUES(1,'week','2024-01-01','9999-12-31','all','anxiety','2027-01-02',40,0,0.0,0.0,0.08762,NULL,0.0,0.0,0.12327,'unreliable',NULL,'partial',NULL,'cnn-bigru-0c9b0f23');
INSERT INTO "rates" VALUES(1,'week','2024-01-01','9999-12-31','all','depressed_mood','2027-01-02',40,15,0.375,0.24223,0.52968,NULL,0.53126,0.31719,0.7808,'unreliable',NULL,'partial',NULL,'cnn-bigru-0c9b0f23');
INSERT INTO "rates" VALUES(1,'week','2024-01-01','9999-12-31','all','depression','2027-01-02',40,15,0.375,0.24223,0.52968,NULL,0.43829,0.24868,0.65856,'unreliable',NULL,'partial',NULL,'cnn-bigru-0c9b0f23');
INSERT INTO "rates" VALUES(1,'week','2024-01-01','9999-12-31','all','diagnosis_or_treatment','2027-01-02',40,0,0.0,0.0,0.08762,NULL,0.0,0.0,0.17158,'unreliable',NULL,'partial',NULL,'cnn-bigru-0c9b0f23');
INSERT INTO "rates" VALUES(1,'week','2024-01-01','9999-12-31','all','disturbed_sleep','2027-01-02',40,0,0.0,0.0,0.08762,NULL,0.0,0.0,0.13269,'unreliable',NULL,'partial',NULL,'cnn-bigru-0c9b0f23');
INSERT INTO "rates" VALUES(1,'week','2024-01-01','9999-12-31','all','fatigue','2027-01-02',40,0,0.0,0.0,0.08762,NULL,0.0,0.0,0.1418,'unreliable',NULL,'partial',NULL,'cnn-bigru-0c9b0f23');
INSERT INTO "rates" VALUES(1,'week','2024-01-01','9999-12-31','all','suicidal_thoughts','2027-01-02',40,0,0.0,0.0,0.08762,NULL,0.0,0.0,0.19531,'unreliable',NULL,'partial',NULL,'cnn-bigru-0c9b0f23');
INSERT INTO "rates" VALUES(1,'week','2024-01-01','9999-12-31','all','worry','2027-01-02',40,0,0.0,0.0,0.08762,NULL,0.0,0.0,0.11199,'unreliable',NULL,'partial',NULL,'cnn-bigru-0c9b0f23');
INSERT INTO "rates" VALUES(1,'week','2024-01-01','9999-12-31','unknown','anxiety','2027-01-02',40,0,0.0,0.0,0.08762,NULL,0.0,0.0,0.12327,'unreliable',NULL,'partial',NULL,'cnn-bigru-0c9b0f23');
INSERT INTO "rates" VALUES(1,'week','2024-01-01','9999-12-31','unknown','depressed_mood','2027-01-02',40,15,0.375,0.24223,0.52968,NULL,0.53126,0.31719,0.7808,'unreliable',NULL,'partial',NULL,'cnn-bigru-0c9b0f23');
INSERT INTO "rates" VALUES(1,'week','2024-01-01','9999-12-31','unknown','depression','2027-01-02',40,15,0.375,0.24223,0.52968,NULL,0.43829,0.24868,0.65856,'unreliable',NULL,'partial',NULL,'cnn-bigru-0c9b0f23');
INSERT INTO "rates" VALUES(1,'week','2024-01-01','9999-12-31','unknown','diagnosis_or_treatment','2027-01-02',40,0,0.0,0.0,0.08762,NULL,0.0,0.0,0.17158,'unreliable',NULL,'partial',NULL,'cnn-bigru-0c9b0f23');
INSERT INTO "rates" VALUES(1,'week','2024-01-01','9999-12-31','unknown','disturbed_sleep','2027-01-02',40,0,0.0,0.0,0.08762,NULL,0.0,0.0,0.13269,'unreliable',NULL,'partial',NULL,'cnn-bigru-0c9b0f23');
INSERT INTO "rates" VALUES(1,'week','2024-01-01','9999-12-31','unknown','fatigue','2027-01-02',40,0,0.0,0.0,0.08762,NULL,0.0,0.0,0.1418,'unreliable',NULL,'partial',NULL,'cnn-bigru-0c9b0f23');
INSERT INTO "rates" VALUES(1,'week','2024-01-01','9999-12-31','unknown','suicidal_thoughts','2027-01-02',40,0,0.0,0.0,0.08762,NULL,0.0,0.0,0.19531,'unreliable',NULL,'partial',NULL,'cnn-bigru-0c9b0f23');
INSERT INTO "rates" VALUES(1,'week','2024-01-01','9999-12-31','unknown','worry','2027-01-02',40,0,0.0,0.0,0.08762,NULL,0.0,0.0,0.11199,'unreliable',NULL,'partial',NULL,'cnn-bigru-0c9b0f23');
CREATE TABLE sealed_weeks (
	frame_id INTEGER NOT NULL, 
	monday DATE NOT NULL, 
	PRIMARY KEY (frame_id, monday)
);
CREATE TABLE sightings (
	frame_id INTEGER NOT NULL, 
	day INTEGER NOT NULL, 
	author TEXT NOT NULL, 
	"key" TEXT NOT NULL, 
	PRIMARY KEY (frame_id, day, author, "key")
)
 WITHOUT ROWID

;
INSERT INTO "sightings" VALUES(1,19723,'01cf487c13076912','17d74c0d81d10d4f');
INSERT INTO "sightings" VALUES(1,19723,'03f4f99c8ba8e9d5','7189650018206ed7');
INSERT INTO "sightings" VALUES(1,19723,'05519c6e25e110ba','11b7505f78da2028');
INSERT INTO "sightings" VALUES(1,19723,'0b0ef0053e6f1a6c','f386cec25f0e76e0');
INSERT INTO "sightings" VALUES(1,19723,'0e83b2227ba0c5d4','10d995fda01e74c5');
INSERT INTO "sightings" VALUES(1,19723,'0e93b2d95cdf4c27','ad1d7351c10b9e72');
INSERT INTO "sightings" VALUES(1,19723,'14a0062dfdbe7d5c','e6203ca181e6d9f1');
INSERT INTO "sightings" VALUES(1,19723,'25a223a94a3fc801','5ab18402ebda7fef');
INSERT INTO "sightings" VALUES(1,19723,'2c8ee5c510a0ab06','b6b68234dda0e71c');
INSERT INTO "sightings" VALUES(1,19723,'38690c4c9f3e8509','ed40550d3d558a25');
INSERT INTO "sightings" VALUES(1,19723,'3d43d965ae234ed2','37cd08b86302a5b7');
INSERT INTO "sightings" VALUES(1,19723,'4f4ef4016b3e2427','6da60621c3419395');
INSERT INTO "sightings" VALUES(1,19723,'4f631d9773a152a2','1ca0b5ca9d896784');
INSERT INTO "sightings" VALUES(1,19723,'501f6940dc4fa4ec','47285f7741f966af');
INSERT INTO "sightings" VALUES(1,19723,'5b2dd234cc0cff8d','9baeead08adff4b4');
INSERT INTO "sightings" VALUES(1,19723,'61e6b3f8796dcd0e','0a16997f9ee43562');
INSERT INTO "sightings" VALUES(1,19723,'6e7a52b83c1e3a21','62415bd0ea174fcc');
INSERT INTO "sightings" VALUES(1,19723,'824359f22d6abe17','073c69979923b12a');
INSERT INTO "sightings" VALUES(1,19723,'96ede49914d2fc9f','7f9881a4bcf316b8');
INSERT INTO "sightings" VALUES(1,19723,'9aec1681d737af27','06026894dd88fdf8');
INSERT INTO "sightings" VALUES(1,19723,'9c92b92ad5284602','071358530e71e1d0');
INSERT INTO "sightings" VALUES(1,19723,'ac49d5ad09d4d823','62fce5d6667515b2');
INSERT INTO "sightings" VALUES(1,19723,'ad5c07d6c61848d2','4d8d2df593815832');
INSERT INTO "sightings" VALUES(1,19723,'ae75301be55eee46','0e0fb3a1e372ceb5');
INSERT INTO "sightings" VALUES(1,19723,'b0447f0d5366f8eb','c5a01184e4f68d37');
INSERT INTO "sightings" VALUES(1,19723,'b2fe8713b4d5fc4b','925d40f0514907b0');
INSERT INTO "sightings" VALUES(1,19723,'bd3ce13ed0716205','f40c17387ab862ed');
INSERT INTO "sightings" VALUES(1,19723,'bfc64bdfd770c7c3','7f15d2490798ac24');
INSERT INTO "sightings" VALUES(1,19723,'c3e480d5ecb7e6c8','9d03d57c3f56fc17');
INSERT INTO "sightings" VALUES(1,19723,'d461b0c247dfe4c5','e9c664104c313791');
INSERT INTO "sightings" VALUES(1,19723,'d4e8041170811660','ac98de72278e1368');
INSERT INTO "sightings" VALUES(1,19723,'d7ca68454508727a','66dc5e3e0589506f');
INSERT INTO "sightings" VALUES(1,19723,'dd3969345691ecab','fbad1299660ca2d8');
INSERT INTO "sightings" VALUES(1,19723,'e4364cc461cc93a9','32920f7992a7d2b1');
INSERT INTO "sightings" VALUES(1,19723,'e549b455ce3f4dad','ef299b81b8da1f8d');
INSERT INTO "sightings" VALUES(1,19723,'e82b1ed446d73813','57fd4fc538e4738d');
INSERT INTO "sightings" VALUES(1,19723,'e95edbf89918840e','2e4c292737119e72');
INSERT INTO "sightings" VALUES(1,19723,'eba6cf374756fd28','ae2077580e14c086');
INSERT INTO "sightings" VALUES(1,19723,'ecf7e28eb581beb7','77b4718277a20558');
INSERT INTO "sightings" VALUES(1,19723,'f8b85254f6b9498c','403113201b828fad');
INSERT INTO "sightings" VALUES(1,19723,'fdb0e4449f2e2ed5','6088b3a4ac606a39');
INSERT INTO "sightings" VALUES(1,19724,'eba6cf374756fd28','d264d87d878e18cd');
INSERT INTO "sightings" VALUES(1,19725,'eba6cf374756fd28','ab996e7de7d3f19b');
INSERT INTO "sightings" VALUES(1,19726,'eba6cf374756fd28','180e0763784de34e');
CREATE TABLE signal_runs (
	frame_id INTEGER NOT NULL, 
	region TEXT NOT NULL, 
	syndrome TEXT NOT NULL, 
	first_day DATE NOT NULL, 
	last_day DATE NOT NULL, 
	peak_day DATE NOT NULL, 
	observed BIGINT NOT NULL, 
	expected BIGINT NOT NULL, 
	explained_by TEXT, 
	words TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	PRIMARY KEY (frame_id, region, syndrome, first_day)
);
CREATE TABLE spans (
	frame_id INTEGER NOT NULL, 
	start_at BIGINT NOT NULL, 
	end_at BIGINT NOT NULL, 
	sampled_seconds INTEGER NOT NULL, 
	PRIMARY KEY (frame_id, start_at)
);
CREATE TABLE spending (
	day DATE NOT NULL, 
	frame_id INTEGER NOT NULL, 
	posts BIGINT NOT NULL, 
	PRIMARY KEY (day, frame_id)
);
CREATE TABLE tokens (
	hash TEXT NOT NULL, 
	user_name TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	expires_at DATETIME NOT NULL, 
	PRIMARY KEY (hash)
);
CREATE TABLE tombstones (
	pseudonym TEXT NOT NULL, 
	PRIMARY KEY (pseudonym)
)
 WITHOUT ROWID

;
CREATE TABLE users (
	name TEXT NOT NULL, 
	role TEXT NOT NULL, 
	password_hash TEXT, 
	PRIMARY KEY (name)
);
CREATE INDEX audit_by_alert ON audit_entries (alert_id);
CREATE INDEX episodes_by_author ON episodes (author);
CREATE INDEX episodes_by_case ON episodes (case_id);
CREATE UNIQUE INDEX episodes_by_seq ON episodes (seq);
CREATE INDEX evidence_by_arrival ON evidence (arrived_at);
CREATE INDEX job_entries_by_job ON job_entries (job, started_at);
CREATE INDEX ledger_by_time ON ledger_entries (recorded_at);
CREATE INDEX positive_posts ON posts (author, at) WHERE fingerprint IS NOT NULL;
CREATE INDEX rates_by_region ON rates (region, unit, measure);
CREATE VIEW prevalence_history AS
SELECT unit, start, f.name AS frame, region, measure, active_authors, positive_authors,
    rate, rate_low, rate_high, change, corrected, corrected_low, corrected_high, reliability,
    suppressed_because IS NOT NULL AS suppressed, suppressed_because, coverage, series_break, model,
    known_from, known_until
FROM rates r JOIN frames f ON f.id = r.frame_id;
CREATE VIEW alerts AS
SELECT alert_id, author, syndrome, raised_at, onset,
    CASE
        WHEN NOT standing THEN 'withdrawn'
        WHEN verdict IS NOT NULL THEN 'reviewed'
        ELSE 'open'
    END AS status,
    reason, case_id, region, priority, verdict, assignee, model, created_at, updated_at, seq
FROM episodes;
CREATE VIEW audit_log AS
SELECT at, actor, action, alert_id, verdict, note FROM audit_entries;
CREATE VIEW cases AS
SELECT case_id, author, syndrome,
    CASE
        WHEN quiet THEN 'quiet'
        WHEN verdict IS NOT NULL THEN 'reviewed'
        WHEN episodes > 1 THEN 'relapsed'
        ELSE 'open'
    END AS status,
    opened_at, last_positive_at, episodes, region, priority
FROM (
    SELECT e.*,
        count(*) OVER whole AS episodes,
        min(raised_at) OVER whole AS opened_at,
        max(raised_at) OVER whole AS last_raised_at
    FROM episodes e
    WHERE standing
    WINDOW whole AS (PARTITION BY case_id)
) standing_episodes
WHERE raised_at = last_raised_at;
CREATE VIEW coverage AS
SELECT f.name AS frame, p.start AS day, p.coverage, p.sampled_fraction
FROM periods p JOIN frames f ON f.id = p.frame_id
WHERE p.unit = 'day';
CREATE VIEW ingest_ledger AS
SELECT f.name AS frame, l.outcome, l.reason, CAST(sum(l.count) AS BIGINT) AS count
FROM ledger_entries l JOIN frames f ON f.id = l.frame_id
GROUP BY f.name, l.outcome, l.reason;
CREATE VIEW job_runs AS
SELECT id AS run_id, job, started_at, finished_at, status, detail FROM job_entries;
CREATE VIEW pipeline_health AS
SELECT component,
    CASE
        WHEN overdue_at < CURRENT_TIMESTAMP THEN 'overdue'
        WHEN healthy THEN 'ok'
        ELSE 'failing'
    END AS status,
    seen_at, detail
FROM heartbeats
UNION ALL
SELECT 'posts', CASE WHEN seen_at > datetime('now', '-1 hour') THEN 'ok' ELSE 'quiet' END, seen_at,
    'when a new post was last stored'
FROM (SELECT max(recorded_at) AS seen_at FROM ledger_entries WHERE outcome = 'stored') latest;
CREATE VIEW prevalence_daily AS
SELECT start AS day, frame, region, measure AS syndrome, active_authors, positive_authors,
    rate, rate_low, rate_high, change, corrected, corrected_low, corrected_high, reliability,
    suppressed, suppressed_because, coverage, series_break, model
FROM prevalence_history
WHERE unit = 'day' AND known_until = '9999-12-31' AND measure IN ('depression', 'anxiety');
CREATE VIEW prevalence_monthly AS
SELECT start AS month, frame, region, measure AS syndrome, active_authors, positive_authors,
    rate, rate_low, rate_high, change, corrected, corrected_low, corrected_high, reliability,
    suppressed, suppressed_because, coverage, series_break, model
FROM prevalence_history
WHERE unit = 'month' AND known_until = '9999-12-31' AND measure IN ('depression', 'anxiety');
CREATE VIEW prevalence_weekly AS
SELECT start AS week, frame, region, measure AS syndrome, active_authors, positive_authors,
    rate, rate_low, rate_high, change, corrected, corrected_low, corrected_high, reliability,
    suppressed, suppressed_because, coverage, series_break, model
FROM prevalence_history
WHERE unit = 'week' AND known_until = '9999-12-31' AND measure IN ('depression', 'anxiety');
CREATE VIEW signals AS
SELECT f.name AS frame, region, syndrome, first_day, last_day, peak_day, observed, expected,
    explained_by, words, created_at
FROM signal_runs s JOIN frames f ON f.id = s.frame_id;
CREATE VIEW symptom_weekly AS
SELECT start AS week, frame, region, measure AS symptom, active_authors, positive_authors,
    rate, rate_low, rate_high, change, corrected, corrected_low, corrected_high, reliability,
    suppressed, suppressed_because, coverage, series_break, model
FROM prevalence_history
WHERE unit = 'week' AND known_until = '9999-12-31' AND measure NOT IN ('depression', 'anxiety');
COMMIT;
