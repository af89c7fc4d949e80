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
INSERT INTO "audit_entries" VALUES(1,'2027-01-02 08:19:27','operator','give_verdict',1,'confirmed','A synthetic case');
CREATE TABLE awaited_batches (
	batch_id TEXT NOT NULL, 
	sent_at DATETIME NOT NULL, 
	frame_id INTEGER NOT NULL, 
	day INTEGER NOT NULL
);
CREATE TABLE batches (
	id TEXT NOT NULL, 
	arrived_at DATETIME NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "batches" VALUES('74856eee1f1c4fe6b0bc60274a626747','2027-01-02 08:19:26');
CREATE TABLE corrections (
	author BIGINT NOT NULL, 
	"key" BIGINT NOT NULL, 
	label TEXT NOT NULL, 
	PRIMARY KEY (author, "key")
);
CREATE TABLE courses (
	author BIGINT NOT NULL, 
	until BIGINT NOT NULL, 
	state BLOB, 
	PRIMARY KEY (author)
);
CREATE TABLE day_volumes (
	frame_id INTEGER NOT NULL, 
	day DATE NOT NULL, 
	posts BIGINT NOT NULL, 
	PRIMARY KEY (frame_id, day)
);
INSERT INTO "day_volumes" VALUES(1,'2024-01-03',1);
INSERT INTO "day_volumes" VALUES(1,'2024-01-04',1);
INSERT INTO "day_volumes" VALUES(1,'2024-01-02',1);
INSERT INTO "day_volumes" VALUES(1,'2024-01-01',41);
CREATE TABLE dirty_days (
	frame_id INTEGER NOT NULL, 
	day INTEGER NOT NULL
);
CREATE TABLE episodes (
	alert_id BIGINT NOT NULL, 
	case_id BIGINT NOT NULL, 
	author BIGINT NOT NULL, 
	syndrome TEXT NOT NULL, 
	onset DATETIME NOT NULL, 
	raised_at DATETIME NOT NULL, 
	last_positive_at DATETIME NOT NULL, 
	last_positive_key BIGINT NOT NULL, 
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
INSERT INTO "episodes" VALUES(1,1,-1466256792335483608,'depression','2024-01-01 00:00:00','2024-01-02 00:00:00','2024-01-04 00:00:00',1733331030385746766,'2 of 2 posts in 60 days reported depression, on 2 different days','normal','unknown','cnn-bigru-0c9b0f23',1,0,'confirmed',NULL,'2027-01-02 08:19:26','2027-01-02 08:19:27',2);
CREATE TABLE evidence (
	author BIGINT NOT NULL, 
	"key" BIGINT NOT NULL, 
	text TEXT NOT NULL, 
	arrived_at BIGINT NOT NULL, 
	PRIMARY KEY (author, "key")
);
INSERT INTO "evidence" VALUES(-5954875988262762286,5588173245401618482,'My depression is really bad again and I can''t get out of bed',1798877966);
INSERT INTO "evidence" VALUES(-5745327529407350549,-4206342789489324745,'My depression is really bad again and I can''t get out of bed',1798877966);
INSERT INTO "evidence" VALUES(-4331195285335710008,-7132622655209407465,'My depression is really bad again and I can''t get out of bed',1798877966);
INSERT INTO "evidence" VALUES(-3143036716451896123,-1601482596323084399,'My depression is really bad again and I can''t get out of bed',1798877966);
INSERT INTO "evidence" VALUES(-2897388763539279238,7411902707218862191,'My depression is really bad again and I can''t get out of bed',1798877966);
INSERT INTO "evidence" VALUES(-2002328577981508695,3643992063322084017,'My depression is really bad again and I can''t get out of bed',1798877966);
INSERT INTO "evidence" VALUES(-1717244935841302509,6340311558889173901,'My depression is really bad again and I can''t get out of bed',1798877966);
INSERT INTO "evidence" VALUES(-1630624154294647794,3336086672379059826,'My depression is really bad again and I can''t get out of bed',1798877966);
INSERT INTO "evidence" VALUES(-1466256792335483608,-6081708334747749989,'I am so tired of being depressed every single day, I hate myself',1798877966);
INSERT INTO "evidence" VALUES(-1466256792335483608,-5899584291778281338,'My depression is really bad again and I can''t get out of bed',1798877966);
INSERT INTO "evidence" VALUES(-1466256792335483608,-3286263794416871219,'I feel so depressed and hopeless, I have been crying all night',1798877966);
INSERT INTO "evidence" VALUES(-1466256792335483608,1733331030385746766,'Struggling with my depression this week, I just want the pain to stop',1798877966);
INSERT INTO "evidence" VALUES(-524578831718594164,4625499320907632557,'My depression is really bad again and I can''t get out of bed',1798877966);
INSERT INTO "evidence" VALUES(285127127184501205,8181181249174400727,'My depression is really bad again and I can''t get out of bed',1798877966);
INSERT INTO "evidence" VALUES(1045875399652853204,1214166491098674373,'My depression is really bad again and I can''t get out of bed',1798877966);
INSERT INTO "evidence" VALUES(2711769135632599041,6535149682373066735,'My depression is really bad again and I can''t get out of bed',1798877966);
INSERT INTO "evidence" VALUES(5714773264111117351,7901009338347656085,'My depression is really bad again and I can''t get out of bed',1798877966);
INSERT INTO "evidence" VALUES(6570138555606957965,-7228582170479037260,'My depression is really bad again and I can''t get out of bed',1798877966);
CREATE TABLE frames (
	id INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	aggregate_only BOOLEAN NOT NULL, 
	"query" TEXT, 
	matches_per_second DOUBLE, 
	counted_until BIGINT, 
	PRIMARY KEY (id), 
	UNIQUE (name)
);
INSERT INTO "frames" VALUES(1,'files',0,NULL,NULL,NULL);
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
INSERT INTO "headcounts" VALUES(1,'day','2024-01-01','unknown',1,1,41,41,15,0,15,0,0,0,0,0,0,0,0,0,0,1.4990034000000012071e+01,0.0);
INSERT INTO "headcounts" VALUES(1,'day','2024-01-02','unknown',1,1,1,1,1,0,1,0,0,0,0,0,0,0,0,0,0,0.965425,0.0);
INSERT INTO "headcounts" VALUES(1,'day','2024-01-03','unknown',1,1,1,1,1,0,1,0,0,0,0,0,0,0,0,0,0,0.978051,0.0);
INSERT INTO "headcounts" VALUES(1,'day','2024-01-04','unknown',1,1,1,1,1,0,1,0,0,0,0,0,0,0,0,0,0,0.970613,0.0);
INSERT INTO "headcounts" VALUES(1,'week','2024-01-01','unknown',1,1,41,44,15,0,15,0,0,0,0,0,0,0,0,0,0,1.49836327500000123791e+01,0.0);
CREATE TABLE heartbeats (
	component TEXT NOT NULL, 
	seen_at DATETIME NOT NULL, 
	overdue_at DATETIME, 
	healthy BOOLEAN NOT NULL, 
	detail TEXT NOT NULL, 
	PRIMARY KEY (component)
);
INSERT INTO "heartbeats" VALUES('job:rollup','2027-01-02 08:19:26',NULL,1,'rebuilt 4 days');
INSERT INTO "heartbeats" VALUES('job:detection','2027-01-02 08:19:27',NULL,1,'0 signals');
INSERT INTO "heartbeats" VALUES('job:retention','2027-01-02 08:19:27',NULL,1,'expired 0 texts and sealed 0 weeks');
CREATE TABLE installation (
	id INTEGER NOT NULL, 
	key_fingerprint TEXT, 
	name TEXT, 
	last_seq BIGINT NOT NULL, 
	needs_scrub BOOLEAN, 
	PRIMARY KEY (id)
);
INSERT INTO "installation" VALUES(1,'2c3767eca98640cc','63091dd2ae294df3b2bf8e8e13d5e4f9',2,NULL);
CREATE TABLE job_entries (
	id INTEGER NOT NULL, 
	job TEXT NOT NULL, 
	started_at DATETIME NOT NULL, 
	finished_at DATETIME, 
	status TEXT NOT NULL, 
	detail TEXT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "job_entries" VALUES(1,'rollup','2027-01-02 08:19:26','2027-01-02 08:19:26','ok','rebuilt 4 days');
INSERT INTO "job_entries" VALUES(2,'detection','2027-01-02 08:19:26','2027-01-02 08:19:27','ok','0 signals');
INSERT INTO "job_entries" VALUES(3,'retention','2027-01-02 08:19:27','2027-01-02 08:19:27','ok','expired 0 texts and sealed 0 weeks');
CREATE TABLE ledger_entries (
	frame_id INTEGER NOT NULL, 
	outcome TEXT NOT NULL, 
	reason TEXT NOT NULL, 
	count BIGINT NOT NULL, 
	recorded_at DATETIME NOT NULL
);
INSERT INTO "ledger_entries" VALUES(1,'stored','',44,'2027-01-02 08:19:26');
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
	author BIGINT NOT NULL, 
	"key" BIGINT NOT NULL, 
	at BIGINT NOT NULL, 
	revision BIGINT NOT NULL, 
	confidence DOUBLE NOT NULL, 
	fingerprint BIGINT, 
	cues INTEGER NOT NULL, 
	symptoms INTEGER NOT NULL, 
	model_id INTEGER NOT NULL, 
	personal SMALLINT NOT NULL, 
	unfamiliar SMALLINT NOT NULL, 
	depression BOOLEAN NOT NULL, 
	anxiety BOOLEAN NOT NULL, 
	region TEXT NOT NULL, 
	PRIMARY KEY (author, "key")
)
 WITHOUT ROWID

;
INSERT INTO "posts" VALUES(-9060299128660378089,521407756698366250,1704067200,84909381,1.12139999999999462332e-02,NULL,0,0,1,186,0,0,0,'unknown');
INSERT INTO "posts" VALUES(-7571144052409434977,9194241183821534904,1704067200,84909381,1.12139999999999462332e-02,NULL,0,0,1,186,0,0,0,'unknown');
INSERT INTO "posts" VALUES(-7283421750447591641,433023502762180088,1704067200,84909381,1.12139999999999462332e-02,NULL,0,0,1,186,0,0,0,'unknown');
INSERT INTO "posts" VALUES(-7164460463577086462,509848296570872272,1704067200,84909381,1.12139999999999462332e-02,NULL,0,0,1,186,0,0,0,'unknown');
INSERT INTO "posts" VALUES(-6032055286715066333,7132828618852734386,1704067200,84909381,1.12139999999999462332e-02,NULL,0,0,1,186,0,0,0,'unknown');
INSERT INTO "posts" VALUES(-5954875988262762286,5588173245401618482,1704067200,333273214,0.979898,1368246601594705892,32768,1,1,492,0,1,0,'unknown');
INSERT INTO "posts" VALUES(-5875737242464489914,1013225949068709557,1704067200,84909381,1.12139999999999462332e-02,NULL,0,0,1,186,0,0,0,'unknown');
INSERT INTO "posts" VALUES(-5745327529407350549,-4206342789489324745,1704067200,333273214,0.979898,1368246601594705892,32768,1,1,492,0,1,0,'unknown');
INSERT INTO "posts" VALUES(-5548849172165821365,-7900086770437912656,1704067200,84909381,1.12139999999999462332e-02,NULL,0,0,1,186,0,0,0,'unknown');
INSERT INTO "posts" VALUES(-4810722642037218811,-861287897390095635,1704067200,84909381,1.12139999999999462332e-02,NULL,0,0,1,186,0,0,0,'unknown');
INSERT INTO "posts" VALUES(-4627928142312323133,9157456628429663268,1704067200,84909381,1.12139999999999462332e-02,NULL,0,0,1,186,0,0,0,'unknown');
INSERT INTO "posts" VALUES(-4331195285335710008,-7132622655209407465,1704067200,333273214,0.979898,1368246601594705892,32768,1,1,492,0,1,0,'unknown');
INSERT INTO "posts" VALUES(-3143036716451896123,-1601482596323084399,1704067200,333273214,0.979898,1368246601594705892,32768,1,1,492,0,1,0,'unknown');
INSERT INTO "posts" VALUES(-3105227470123493792,-6009809120854666392,1704067200,84909381,1.12139999999999462332e-02,NULL,0,0,1,186,0,0,0,'unknown');
INSERT INTO "posts" VALUES(-2897388763539279238,7411902707218862191,1704067200,333273214,0.979898,1368246601594705892,32768,1,1,492,0,1,0,'unknown');
INSERT INTO "posts" VALUES(-2505856044143350613,-311572349167295784,1704067200,84909381,1.12139999999999462332e-02,NULL,0,0,1,186,0,0,0,'unknown');
INSERT INTO "posts" VALUES(-2002328577981508695,3643992063322084017,1704067200,333273214,0.979898,1368246601594705892,32768,1,1,492,0,1,0,'unknown');
INSERT INTO "posts" VALUES(-1924809085098701395,-1213267643145248883,1704067200,84909381,1.12139999999999462332e-02,NULL,0,0,1,186,0,0,0,'unknown');
INSERT INTO "posts" VALUES(-1717244935841302509,6340311558889173901,1704067200,333273214,0.979898,1368246601594705892,32768,1,1,492,0,1,0,'unknown');
INSERT INTO "posts" VALUES(-1630624154294647794,3336086672379059826,1704067200,333273214,0.979898,1368246601594705892,32768,1,1,492,0,1,0,'unknown');
INSERT INTO "posts" VALUES(-1466256792335483608,-6081708334747749989,1704240000,377077806,0.978051,2396811774686373981,32768,1,1,492,0,1,0,'unknown');
INSERT INTO "posts" VALUES(-1466256792335483608,-5899584291778281338,1704067200,333273214,0.979898,1368246601594705892,32768,1,1,492,0,1,0,'unknown');
INSERT INTO "posts" VALUES(-1466256792335483608,-3286263794416871219,1704153600,202912287,0.965425,-5393418366616574040,32768,1,1,492,0,1,0,'unknown');
INSERT INTO "posts" VALUES(-1466256792335483608,1733331030385746766,1704326400,292357671,0.970613,839477547054548566,32768,1,1,492,0,1,0,'unknown');
INSERT INTO "posts" VALUES(-1371378458952614217,8625643991488136536,1704067200,84909381,1.12139999999999462332e-02,NULL,0,0,1,186,0,0,0,'unknown');
INSERT INTO "posts" VALUES(-524578831718594164,4625499320907632557,1704067200,333273214,0.979898,1368246601594705892,32768,1,1,492,0,1,0,'unknown');
INSERT INTO "posts" VALUES(-166382202833195307,6956007144321739321,1704067200,84909381,1.12139999999999462332e-02,NULL,0,0,1,186,0,0,0,'unknown');
INSERT INTO "posts" VALUES(130402611949431058,1717925403761380687,1704067200,84909381,1.12139999999999462332e-02,NULL,0,0,1,186,0,0,0,'unknown');
INSERT INTO "posts" VALUES(285127127184501205,8181181249174400727,1704067200,333273214,0.979898,1368246601594705892,32768,1,1,492,0,1,0,'unknown');
INSERT INTO "posts" VALUES(383259440199045306,1276577390362501160,1704067200,84909381,1.12139999999999462332e-02,NULL,0,0,1,186,0,0,0,'unknown');
INSERT INTO "posts" VALUES(796838089404127852,-898803741400074528,1704067200,84909381,1.12139999999999462332e-02,NULL,0,0,1,186,0,0,0,'unknown');
INSERT INTO "posts" VALUES(1045875399652853204,1214166491098674373,1704067200,333273214,0.979898,1368246601594705892,32768,1,1,492,0,1,0,'unknown');
INSERT INTO "posts" VALUES(1050379784743242791,-5972490735855100302,1704067200,84909381,1.12139999999999462332e-02,NULL,0,0,1,186,0,0,0,'unknown');
INSERT INTO "posts" VALUES(1486194671632678236,-1864423581364594191,1704067200,84909381,1.12139999999999462332e-02,NULL,0,0,1,186,0,0,0,'unknown');
INSERT INTO "posts" VALUES(2711769135632599041,6535149682373066735,1704067200,333273214,0.979898,1368246601594705892,32768,1,1,492,0,1,0,'unknown');
INSERT INTO "posts" VALUES(3210756218912025350,-5280890349477107940,1704067200,84909381,1.12139999999999462332e-02,NULL,0,0,1,186,0,0,0,'unknown');
INSERT INTO "posts" VALUES(4064793661907305737,-1350986372859196891,1704067200,84909381,1.12139999999999462332e-02,NULL,0,0,1,186,0,0,0,'unknown');
INSERT INTO "posts" VALUES(4414611090489691858,4020879630339843511,1704067200,84909381,1.12139999999999462332e-02,NULL,0,0,1,186,0,0,0,'unknown');
INSERT INTO "posts" VALUES(5714773264111117351,7901009338347656085,1704067200,333273214,0.979898,1368246601594705892,32768,1,1,492,0,1,0,'unknown');
INSERT INTO "posts" VALUES(5720448488007881378,2062848511166736260,1704067200,84909381,1.12139999999999462332e-02,NULL,0,0,1,186,0,0,0,'unknown');
INSERT INTO "posts" VALUES(5773448974607295724,5127453141573920431,1704067200,84909381,1.12139999999999462332e-02,NULL,0,0,1,186,0,0,0,'unknown');
INSERT INTO "posts" VALUES(6570138555606957965,-7228582170479037260,1704067200,333273214,0.979898,1368246601594705892,32768,1,1,492,0,1,0,'unknown');
INSERT INTO "posts" VALUES(7054523746092961038,726937163272566114,1704067200,84909381,1.12139999999999462332e-02,NULL,0,0,1,186,0,0,0,'unknown');
INSERT INTO "posts" VALUES(7960766242566847009,7080041042041851852,1704067200,84909381,1.12139999999999462332e-02,NULL,0,0,1,186,0,0,0,'unknown');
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
	author BIGINT NOT NULL, 
	"key" BIGINT NOT NULL, 
	PRIMARY KEY (frame_id, day, author, "key")
)
 WITHOUT ROWID

;
INSERT INTO "sightings" VALUES(1,19723,-9060299128660378089,521407756698366250);
INSERT INTO "sightings" VALUES(1,19723,-7571144052409434977,9194241183821534904);
INSERT INTO "sightings" VALUES(1,19723,-7283421750447591641,433023502762180088);
INSERT INTO "sightings" VALUES(1,19723,-7164460463577086462,509848296570872272);
INSERT INTO "sightings" VALUES(1,19723,-6032055286715066333,7132828618852734386);
INSERT INTO "sightings" VALUES(1,19723,-5954875988262762286,5588173245401618482);
INSERT INTO "sightings" VALUES(1,19723,-5875737242464489914,1013225949068709557);
INSERT INTO "sightings" VALUES(1,19723,-5745327529407350549,-4206342789489324745);
INSERT INTO "sightings" VALUES(1,19723,-5548849172165821365,-7900086770437912656);
INSERT INTO "sightings" VALUES(1,19723,-4810722642037218811,-861287897390095635);
INSERT INTO "sightings" VALUES(1,19723,-4627928142312323133,9157456628429663268);
INSERT INTO "sightings" VALUES(1,19723,-4331195285335710008,-7132622655209407465);
INSERT INTO "sightings" VALUES(1,19723,-3143036716451896123,-1601482596323084399);
INSERT INTO "sightings" VALUES(1,19723,-3105227470123493792,-6009809120854666392);
INSERT INTO "sightings" VALUES(1,19723,-2897388763539279238,7411902707218862191);
INSERT INTO "sightings" VALUES(1,19723,-2505856044143350613,-311572349167295784);
INSERT INTO "sightings" VALUES(1,19723,-2002328577981508695,3643992063322084017);
INSERT INTO "sightings" VALUES(1,19723,-1924809085098701395,-1213267643145248883);
INSERT INTO "sightings" VALUES(1,19723,-1717244935841302509,6340311558889173901);
INSERT INTO "sightings" VALUES(1,19723,-1630624154294647794,3336086672379059826);
INSERT INTO "sightings" VALUES(1,19723,-1466256792335483608,-5899584291778281338);
INSERT INTO "sightings" VALUES(1,19723,-1371378458952614217,8625643991488136536);
INSERT INTO "sightings" VALUES(1,19723,-524578831718594164,4625499320907632557);
INSERT INTO "sightings" VALUES(1,19723,-166382202833195307,6956007144321739321);
INSERT INTO "sightings" VALUES(1,19723,130402611949431058,1717925403761380687);
INSERT INTO "sightings" VALUES(1,19723,285127127184501205,8181181249174400727);
INSERT INTO "sightings" VALUES(1,19723,383259440199045306,1276577390362501160);
INSERT INTO "sightings" VALUES(1,19723,796838089404127852,-898803741400074528);
INSERT INTO "sightings" VALUES(1,19723,1045875399652853204,1214166491098674373);
INSERT INTO "sightings" VALUES(1,19723,1050379784743242791,-5972490735855100302);
INSERT INTO "sightings" VALUES(1,19723,1486194671632678236,-1864423581364594191);
INSERT INTO "sightings" VALUES(1,19723,2711769135632599041,6535149682373066735);
INSERT INTO "sightings" VALUES(1,19723,3210756218912025350,-5280890349477107940);
INSERT INTO "sightings" VALUES(1,19723,4064793661907305737,-1350986372859196891);
INSERT INTO "sightings" VALUES(1,19723,4414611090489691858,4020879630339843511);
INSERT INTO "sightings" VALUES(1,19723,5714773264111117351,7901009338347656085);
INSERT INTO "sightings" VALUES(1,19723,5720448488007881378,2062848511166736260);
INSERT INTO "sightings" VALUES(1,19723,5773448974607295724,5127453141573920431);
INSERT INTO "sightings" VALUES(1,19723,6570138555606957965,-7228582170479037260);
INSERT INTO "sightings" VALUES(1,19723,7054523746092961038,726937163272566114);
INSERT INTO "sightings" VALUES(1,19723,7960766242566847009,7080041042041851852);
INSERT INTO "sightings" VALUES(1,19724,-1466256792335483608,-3286263794416871219);
INSERT INTO "sightings" VALUES(1,19725,-1466256792335483608,-6081708334747749989);
INSERT INTO "sightings" VALUES(1,19726,-1466256792335483608,1733331030385746766);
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
	pseudonym BIGINT NOT NULL, 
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
SELECT alert_id, printf('%016x', author) AS author, syndrome, raised_at, onset,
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
SELECT case_id, printf('%016x', author) AS author, syndrome,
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
