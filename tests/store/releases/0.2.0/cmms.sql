BEGIN TRANSACTION;
CREATE TABLE cmms_alarms (
	id TEXT NOT NULL, 
	revision BIGINT NOT NULL, 
	asset_id TEXT, 
	raised_at TEXT, 
	state TEXT, 
	acknowledged_by TEXT, 
	acknowledged_at TEXT, 
	cleared_at TEXT, 
	fingerprint TEXT, 
	sort_key TEXT, 
	severity TEXT, 
	code TEXT, 
	message TEXT, 
	duration_hours DOUBLE, 
	PRIMARY KEY (id)
);
CREATE TABLE cmms_assets (
	id TEXT NOT NULL, 
	revision BIGINT NOT NULL, 
	name TEXT, 
	type TEXT, 
	location TEXT, 
	manufacturer TEXT, 
	model TEXT, 
	serial TEXT, 
	criticality TEXT, 
	status TEXT, 
	description TEXT, 
	installed_on TEXT, 
	parent_id TEXT, 
	fingerprint TEXT, 
	sort_key TEXT, 
	meter_hours BIGINT, 
	age DOUBLE, 
	cost DOUBLE, 
	PRIMARY KEY (id)
);
INSERT INTO "cmms_assets" VALUES('004512',2,'Kühlpumpe',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'3006004512',NULL,NULL,NULL);
CREATE TABLE cmms_bookmarks (
	"key" TEXT NOT NULL, 
	sort_key TEXT NOT NULL, 
	made_at DOUBLE NOT NULL, 
	PRIMARY KEY ("key")
);
CREATE TABLE cmms_counters (
	plant TEXT NOT NULL, 
	name TEXT NOT NULL, 
	value BIGINT NOT NULL, 
	PRIMARY KEY (plant, name)
);
INSERT INTO "cmms_counters" VALUES('own','revision',4);
INSERT INTO "cmms_counters" VALUES('own','work_orders WO-2027-',2);
INSERT INTO "cmms_counters" VALUES('own','events',1);
CREATE TABLE cmms_events (
	id TEXT NOT NULL, 
	revision BIGINT NOT NULL, 
	work_order_id TEXT, 
	at TEXT, 
	actor TEXT, 
	action TEXT, 
	from_status TEXT, 
	to_status TEXT, 
	note TEXT, 
	PRIMARY KEY (id)
);
INSERT INTO "cmms_events" VALUES('000000000001',3,'WO-2027-0001','2027-01-02T11:57:00Z','planner','created',NULL,'open',NULL);
CREATE TABLE cmms_failure_codes (
	id TEXT NOT NULL, 
	revision BIGINT NOT NULL, 
	description TEXT, 
	category TEXT, 
	parent_code TEXT, 
	parent_description TEXT, 
	fingerprint TEXT, 
	PRIMARY KEY (id)
);
CREATE TABLE cmms_labour (
	id TEXT NOT NULL, 
	revision BIGINT NOT NULL, 
	work_order_id TEXT, 
	username TEXT, 
	worked_on TEXT, 
	fingerprint TEXT, 
	hours DOUBLE, 
	hourly_rate DOUBLE, 
	adds_to_totals BOOLEAN, 
	note TEXT, 
	PRIMARY KEY (id)
);
CREATE TABLE cmms_locations (
	id TEXT NOT NULL, 
	revision BIGINT NOT NULL, 
	name TEXT, 
	description TEXT, 
	parent_id TEXT, 
	fingerprint TEXT, 
	PRIMARY KEY (id)
);
CREATE TABLE cmms_meters (
	id TEXT NOT NULL, 
	revision BIGINT NOT NULL, 
	asset_id TEXT, 
	fingerprint TEXT, 
	name TEXT, 
	unit TEXT, 
	cumulative BOOLEAN, 
	PRIMARY KEY (id)
);
CREATE TABLE cmms_pm_schedules (
	id TEXT NOT NULL, 
	revision BIGINT NOT NULL, 
	asset_id TEXT, 
	next_due TEXT, 
	meter_id TEXT, 
	fingerprint TEXT, 
	title TEXT, 
	description TEXT, 
	wo_type TEXT, 
	priority TEXT, 
	interval_days BIGINT, 
	lead_days BIGINT, 
	meter_interval DOUBLE, 
	next_reading DOUBLE, 
	active BOOLEAN, 
	PRIMARY KEY (id)
);
CREATE TABLE cmms_readings (
	id TEXT NOT NULL, 
	revision BIGINT NOT NULL, 
	meter_id TEXT, 
	asset_id TEXT, 
	read_at TEXT, 
	limit_state TEXT, 
	fingerprint TEXT, 
	name TEXT, 
	value DOUBLE, 
	lower_limit DOUBLE, 
	upper_limit DOUBLE, 
	score DOUBLE, 
	PRIMARY KEY (id)
);
CREATE TABLE cmms_receipts (
	token TEXT NOT NULL, 
	reply JSON NOT NULL, 
	PRIMARY KEY (token)
);
INSERT INTO "cmms_receipts" VALUES('plan_c5ca80ce61-0','{"verdict":"accepted","ref":"004512","stamp":"2"}');
INSERT INTO "cmms_receipts" VALUES('plan_0a546ed0a1-0','{"verdict":"accepted","ref":"WO-2027-0001","echo":{"asset_id":"004512","title":"Seal leaks","description":"Drips at the gland","priority":"high","wo_type":"corrective"},"stamp":"3"}');
INSERT INTO "cmms_receipts" VALUES('plan_6b61e97f30-0','{"verdict":"accepted","ref":"WO-2027-0002","stamp":"4"}');
CREATE TABLE cmms_sample_alarms (
	id TEXT NOT NULL, 
	revision BIGINT NOT NULL, 
	asset_id TEXT, 
	raised_at TEXT, 
	state TEXT, 
	acknowledged_by TEXT, 
	acknowledged_at TEXT, 
	cleared_at TEXT, 
	fingerprint TEXT, 
	sort_key TEXT, 
	severity TEXT, 
	code TEXT, 
	message TEXT, 
	duration_hours DOUBLE, 
	PRIMARY KEY (id)
);
CREATE TABLE cmms_sample_assets (
	id TEXT NOT NULL, 
	revision BIGINT NOT NULL, 
	name TEXT, 
	type TEXT, 
	location TEXT, 
	manufacturer TEXT, 
	model TEXT, 
	serial TEXT, 
	criticality TEXT, 
	status TEXT, 
	description TEXT, 
	installed_on TEXT, 
	parent_id TEXT, 
	fingerprint TEXT, 
	sort_key TEXT, 
	meter_hours BIGINT, 
	age DOUBLE, 
	cost DOUBLE, 
	PRIMARY KEY (id)
);
CREATE TABLE cmms_sample_events (
	id TEXT NOT NULL, 
	revision BIGINT NOT NULL, 
	work_order_id TEXT, 
	at TEXT, 
	actor TEXT, 
	action TEXT, 
	from_status TEXT, 
	to_status TEXT, 
	note TEXT, 
	PRIMARY KEY (id)
);
CREATE TABLE cmms_sample_failure_codes (
	id TEXT NOT NULL, 
	revision BIGINT NOT NULL, 
	description TEXT, 
	category TEXT, 
	parent_code TEXT, 
	parent_description TEXT, 
	fingerprint TEXT, 
	PRIMARY KEY (id)
);
CREATE TABLE cmms_sample_labour (
	id TEXT NOT NULL, 
	revision BIGINT NOT NULL, 
	work_order_id TEXT, 
	username TEXT, 
	worked_on TEXT, 
	fingerprint TEXT, 
	hours DOUBLE, 
	hourly_rate DOUBLE, 
	adds_to_totals BOOLEAN, 
	note TEXT, 
	PRIMARY KEY (id)
);
CREATE TABLE cmms_sample_locations (
	id TEXT NOT NULL, 
	revision BIGINT NOT NULL, 
	name TEXT, 
	description TEXT, 
	parent_id TEXT, 
	fingerprint TEXT, 
	PRIMARY KEY (id)
);
CREATE TABLE cmms_sample_meters (
	id TEXT NOT NULL, 
	revision BIGINT NOT NULL, 
	asset_id TEXT, 
	fingerprint TEXT, 
	name TEXT, 
	unit TEXT, 
	cumulative BOOLEAN, 
	PRIMARY KEY (id)
);
CREATE TABLE cmms_sample_pm_schedules (
	id TEXT NOT NULL, 
	revision BIGINT NOT NULL, 
	asset_id TEXT, 
	next_due TEXT, 
	meter_id TEXT, 
	fingerprint TEXT, 
	title TEXT, 
	description TEXT, 
	wo_type TEXT, 
	priority TEXT, 
	interval_days BIGINT, 
	lead_days BIGINT, 
	meter_interval DOUBLE, 
	next_reading DOUBLE, 
	active BOOLEAN, 
	PRIMARY KEY (id)
);
CREATE TABLE cmms_sample_readings (
	id TEXT NOT NULL, 
	revision BIGINT NOT NULL, 
	meter_id TEXT, 
	asset_id TEXT, 
	read_at TEXT, 
	limit_state TEXT, 
	fingerprint TEXT, 
	name TEXT, 
	value DOUBLE, 
	lower_limit DOUBLE, 
	upper_limit DOUBLE, 
	score DOUBLE, 
	PRIMARY KEY (id)
);
CREATE TABLE cmms_sample_users (
	id TEXT NOT NULL, 
	revision BIGINT NOT NULL, 
	display_name TEXT, 
	role TEXT, 
	fingerprint TEXT, 
	hourly_rate DOUBLE, 
	PRIMARY KEY (id)
);
CREATE TABLE cmms_sample_work_orders (
	id TEXT NOT NULL, 
	revision BIGINT NOT NULL, 
	asset_id TEXT, 
	stage TEXT, 
	assignee TEXT, 
	created_by TEXT, 
	created_at TEXT, 
	updated_at TEXT, 
	started_at TEXT, 
	completed_at TEXT, 
	due_date TEXT, 
	source_alarm_id TEXT, 
	parent_id TEXT, 
	pm_id TEXT, 
	fingerprint TEXT, 
	sort_key TEXT, 
	active_due_date TEXT, 
	title TEXT, 
	description TEXT, 
	wo_type TEXT, 
	priority TEXT, 
	status TEXT, 
	location TEXT, 
	component TEXT, 
	failure_code TEXT, 
	cause TEXT, 
	resolution TEXT, 
	preventive BOOLEAN, 
	labour_hours DOUBLE, 
	duration_hours DOUBLE, 
	downtime_hours DOUBLE, 
	cost DOUBLE, 
	PRIMARY KEY (id)
);
CREATE TABLE cmms_users (
	id TEXT NOT NULL, 
	revision BIGINT NOT NULL, 
	display_name TEXT, 
	role TEXT, 
	fingerprint TEXT, 
	hourly_rate DOUBLE, 
	PRIMARY KEY (id)
);
INSERT INTO "cmms_users" VALUES('planner',1,NULL,'supervisor',NULL,NULL);
CREATE TABLE cmms_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT cmms_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "cmms_version" VALUES('0001');
CREATE TABLE cmms_work_orders (
	id TEXT NOT NULL, 
	revision BIGINT NOT NULL, 
	asset_id TEXT, 
	stage TEXT, 
	assignee TEXT, 
	created_by TEXT, 
	created_at TEXT, 
	updated_at TEXT, 
	started_at TEXT, 
	completed_at TEXT, 
	due_date TEXT, 
	source_alarm_id TEXT, 
	parent_id TEXT, 
	pm_id TEXT, 
	fingerprint TEXT, 
	sort_key TEXT, 
	active_due_date TEXT, 
	title TEXT, 
	description TEXT, 
	wo_type TEXT, 
	priority TEXT, 
	status TEXT, 
	location TEXT, 
	component TEXT, 
	failure_code TEXT, 
	cause TEXT, 
	resolution TEXT, 
	preventive BOOLEAN, 
	labour_hours DOUBLE, 
	duration_hours DOUBLE, 
	downtime_hours DOUBLE, 
	cost DOUBLE, 
	PRIMARY KEY (id)
);
INSERT INTO "cmms_work_orders" VALUES('WO-2027-0001',3,'004512','open',NULL,'planner','2027-01-02T11:57:00Z','2027-01-02T11:57:00Z',NULL,NULL,NULL,NULL,NULL,NULL,NULL,'19999-99-99012WO-2027-0001',NULL,'Seal leaks','Drips at the gland','corrective','high','open',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "cmms_work_orders" VALUES('WO-2027-0002',4,'004512','open',NULL,NULL,NULL,'2027-01-02T13:38:46Z',NULL,NULL,NULL,NULL,NULL,NULL,'a45a94870aead05aa712-1','49999-99-99012WO-2027-0002',NULL,'Grease the coupling',NULL,NULL,NULL,'open',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
CREATE INDEX ix_cmms_assets_sort_key ON cmms_assets (sort_key);
CREATE INDEX ix_cmms_assets_status ON cmms_assets (status);
CREATE INDEX ix_cmms_assets_type ON cmms_assets (type);
CREATE INDEX ix_cmms_assets_location ON cmms_assets (location);
CREATE INDEX ix_cmms_assets_fingerprint ON cmms_assets (fingerprint);
CREATE INDEX ix_cmms_locations_fingerprint ON cmms_locations (fingerprint);
CREATE INDEX ix_cmms_users_fingerprint ON cmms_users (fingerprint);
CREATE INDEX ix_cmms_work_orders_sort_key ON cmms_work_orders (sort_key);
CREATE INDEX ix_cmms_work_orders_stage_sort_key ON cmms_work_orders (stage, sort_key);
CREATE INDEX ix_cmms_work_orders_asset_id_stage_sort_key ON cmms_work_orders (asset_id, stage, sort_key);
CREATE INDEX ix_cmms_work_orders_asset_id_completed_at ON cmms_work_orders (asset_id, completed_at);
CREATE INDEX ix_cmms_work_orders_assignee_stage_sort_key ON cmms_work_orders (assignee, stage, sort_key);
CREATE INDEX ix_cmms_work_orders_active_due_date_sort_key ON cmms_work_orders (active_due_date, sort_key);
CREATE INDEX ix_cmms_work_orders_source_alarm_id ON cmms_work_orders (source_alarm_id);
CREATE INDEX ix_cmms_work_orders_revision ON cmms_work_orders (revision);
CREATE INDEX ix_cmms_work_orders_fingerprint ON cmms_work_orders (fingerprint);
CREATE INDEX ix_cmms_alarms_sort_key ON cmms_alarms (sort_key);
CREATE INDEX ix_cmms_alarms_state_sort_key ON cmms_alarms (state, sort_key);
CREATE INDEX ix_cmms_alarms_asset_id_state_sort_key ON cmms_alarms (asset_id, state, sort_key);
CREATE INDEX ix_cmms_alarms_raised_at ON cmms_alarms (raised_at);
CREATE INDEX ix_cmms_alarms_fingerprint ON cmms_alarms (fingerprint);
CREATE INDEX ix_cmms_meters_asset_id ON cmms_meters (asset_id);
CREATE INDEX ix_cmms_meters_fingerprint ON cmms_meters (fingerprint);
CREATE INDEX ix_cmms_readings_meter_id_read_at ON cmms_readings (meter_id, read_at);
CREATE INDEX ix_cmms_readings_asset_id ON cmms_readings (asset_id);
CREATE INDEX ix_cmms_readings_fingerprint ON cmms_readings (fingerprint);
CREATE INDEX ix_cmms_pm_schedules_fingerprint ON cmms_pm_schedules (fingerprint);
CREATE INDEX ix_cmms_labour_work_order_id ON cmms_labour (work_order_id);
CREATE INDEX ix_cmms_labour_fingerprint ON cmms_labour (fingerprint);
CREATE INDEX ix_cmms_failure_codes_fingerprint ON cmms_failure_codes (fingerprint);
CREATE INDEX ix_cmms_events_work_order_id ON cmms_events (work_order_id);
CREATE INDEX ix_cmms_sample_assets_sort_key ON cmms_sample_assets (sort_key);
CREATE INDEX ix_cmms_sample_assets_status ON cmms_sample_assets (status);
CREATE INDEX ix_cmms_sample_assets_type ON cmms_sample_assets (type);
CREATE INDEX ix_cmms_sample_assets_location ON cmms_sample_assets (location);
CREATE INDEX ix_cmms_sample_assets_fingerprint ON cmms_sample_assets (fingerprint);
CREATE INDEX ix_cmms_sample_locations_fingerprint ON cmms_sample_locations (fingerprint);
CREATE INDEX ix_cmms_sample_users_fingerprint ON cmms_sample_users (fingerprint);
CREATE INDEX ix_cmms_sample_work_orders_sort_key ON cmms_sample_work_orders (sort_key);
CREATE INDEX ix_cmms_sample_work_orders_stage_sort_key ON cmms_sample_work_orders (stage, sort_key);
CREATE INDEX ix_cmms_sample_work_orders_asset_id_stage_sort_key ON cmms_sample_work_orders (asset_id, stage, sort_key);
CREATE INDEX ix_cmms_sample_work_orders_asset_id_completed_at ON cmms_sample_work_orders (asset_id, completed_at);
CREATE INDEX ix_cmms_sample_work_orders_assignee_stage_sort_key ON cmms_sample_work_orders (assignee, stage, sort_key);
CREATE INDEX ix_cmms_sample_work_orders_active_due_date_sort_key ON cmms_sample_work_orders (active_due_date, sort_key);
CREATE INDEX ix_cmms_sample_work_orders_source_alarm_id ON cmms_sample_work_orders (source_alarm_id);
CREATE INDEX ix_cmms_sample_work_orders_revision ON cmms_sample_work_orders (revision);
CREATE INDEX ix_cmms_sample_work_orders_fingerprint ON cmms_sample_work_orders (fingerprint);
CREATE INDEX ix_cmms_sample_alarms_sort_key ON cmms_sample_alarms (sort_key);
CREATE INDEX ix_cmms_sample_alarms_state_sort_key ON cmms_sample_alarms (state, sort_key);
CREATE INDEX ix_cmms_sample_alarms_asset_id_state_sort_key ON cmms_sample_alarms (asset_id, state, sort_key);
CREATE INDEX ix_cmms_sample_alarms_raised_at ON cmms_sample_alarms (raised_at);
CREATE INDEX ix_cmms_sample_alarms_fingerprint ON cmms_sample_alarms (fingerprint);
CREATE INDEX ix_cmms_sample_meters_asset_id ON cmms_sample_meters (asset_id);
CREATE INDEX ix_cmms_sample_meters_fingerprint ON cmms_sample_meters (fingerprint);
CREATE INDEX ix_cmms_sample_readings_meter_id_read_at ON cmms_sample_readings (meter_id, read_at);
CREATE INDEX ix_cmms_sample_readings_asset_id ON cmms_sample_readings (asset_id);
CREATE INDEX ix_cmms_sample_readings_fingerprint ON cmms_sample_readings (fingerprint);
CREATE INDEX ix_cmms_sample_pm_schedules_fingerprint ON cmms_sample_pm_schedules (fingerprint);
CREATE INDEX ix_cmms_sample_labour_work_order_id ON cmms_sample_labour (work_order_id);
CREATE INDEX ix_cmms_sample_labour_fingerprint ON cmms_sample_labour (fingerprint);
CREATE INDEX ix_cmms_sample_failure_codes_fingerprint ON cmms_sample_failure_codes (fingerprint);
CREATE INDEX ix_cmms_sample_events_work_order_id ON cmms_sample_events (work_order_id);
CREATE INDEX ix_cmms_bookmarks_made_at ON cmms_bookmarks (made_at);
COMMIT;
